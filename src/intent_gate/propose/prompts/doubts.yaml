# Each prompt has the same opening for every catalog, so the model reads that part once.
# A server's model is asked the `question` instead, as multiple choice.
action:
  question: Which action does what the user asks?
  instructions: Name the one listed action that does what the user asks.
  demonstrations:
    - |-
      table.find: Search for restaurants.
      table.book: Book a restaurant table.
      Request: get us into the golden lion on sunday
    - |
      table.book
    - |-
      card_balance: Show what is left on a travel card.
      top_up: Add credit to a travel card.
      Request: can I still get home with my card
    - |
      card_balance

value:
  question: Which words are the field's whole value, and no more?
  instructions: Give one field of a form, whole, in the request's own words.
  demonstrations:
    - |-
      Form: Book a restaurant table.
      Request: get us into the golden lion on sunday, four of us
      Field: restaurant
    - |
      golden lion
    - |-
      Form: Send a parcel.
      Request: I need to post a box from Leeds to Port Isaac, Cornwall today
      Field: destination (Where it goes)
    - |
      Port Isaac, Cornwall

written:
  instructions: >-
    Write the listed fields of a form as JSON, from what the request says.
    Leave out what it does not say.
  demonstrations:
    - |-
      Form: Draw a line.
      Request: a red line from 1, 2 to 5, 8 and label it
      Fields: start; label (A short caption)
    - '{"start": {"x": 1, "y": 2}, "label": "Red line"}'
