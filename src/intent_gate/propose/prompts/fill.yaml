instructions: >-
  Fill in the form from the request. Copy the request's own words.
  Write none for a field that the request does not state.

# Shown first to teach the format, when an action has few examples of its own.
demonstrations:
  actions:
    table.book:
      description: Book a restaurant table.
      parameters:
        properties:
          restaurant: {type: string}
          day: {type: string}
          people: {type: integer}
      examples:
        - {text: can you book me a table, parameters: {}}
        - text: get us into the golden lion on sunday, four of us
          parameters: {restaurant: golden lion, day: sunday, people: 4}
        - {text: reserve it for tonight please, parameters: {day: tonight}}
