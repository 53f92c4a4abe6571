instructions: Say whether the tool does what the user asks.
demonstrations:
  - [Book a restaurant table., get us into the golden lion on sunday, "yes"]
  - [Send a parcel., I need to send a fax to the bank, "no"]
  - [Show what is left on a travel card., can I still get home with my card, "yes"]
  - [Order a pizza., can you find me a good curry recipe, "no"]
  - [Rent a bicycle., I'd like to hire a boat for the day, "no"]
  - [Book a dentist's appointment., "my tooth hurts, anything free on Monday?", "yes"]
