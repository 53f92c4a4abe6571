# A travel and payments assistant, for testing only. Model-written without sight of the training data.
# Descriptions only. The cases are in trips-cases.jsonl.
actions:
  SearchFlights:
    description: Find flights between two cities.
    risk: read
    parameters:
      type: object
      properties:
        origin: {type: string, description: City of departure.}
        destination: {type: string, description: City of arrival.}
        date: {type: string, description: 'Day of departure, as said.'}
        cabin:
          type: string
          enum: [economy, premium, business, first]
          description: Seating class.
      required: [destination]
  GetFlightStatus:
    description: Check whether a flight is on time.
    risk: read
    parameters:
      type: object
      properties:
        flight_number: {type: string, description: The flight's number.}
      required: [flight_number]
  BuyTrainTickets:
    description: Buy tickets for a train journey.
    risk: destructive
    parameters:
      type: object
      properties:
        origin: {type: string, description: Starting station.}
        destination: {type: string, description: Final station.}
        date: {type: string, description: 'Day of travel, as said.'}
        travelers: {type: integer, description: Number of passengers.}
      required: [destination]
  SearchHotels:
    description: Find hotels in a city.
    risk: read
    parameters:
      type: object
      properties:
        city: {type: string, description: Where to stay.}
        stars: {type: integer, description: Star rating.}
      required: [city]
  ReserveHotel:
    description: Reserve a room at a named hotel.
    risk: write
    parameters:
      type: object
      properties:
        hotel: {type: string, description: The hotel's name.}
        check_in: {type: string, description: 'Day of arrival, as said.'}
        nights: {type: integer, description: Length of the stay in nights.}
      required: [hotel]
  CancelBooking:
    description: Cancel an existing booking.
    risk: destructive
    parameters:
      type: object
      properties:
        reference: {type: string, description: The booking reference.}
      required: [reference]
  RentCar:
    description: Reserve a rental car.
    risk: write
    parameters:
      type: object
      properties:
        city: {type: string, description: Pick-up city.}
        date: {type: string, description: 'Pick-up day, as said.'}
        size:
          type: string
          enum: [compact, sedan, suv, van]
          description: Type of car.
      required: [city]
  GetRide:
    description: Order a taxi to a destination.
    risk: write
    parameters:
      type: object
      properties:
        destination: {type: string, description: Where to go.}
        riders: {type: integer, description: Number of people.}
      required: [destination]
  ReserveRestaurant:
    description: Book a table at a restaurant.
    risk: write
    parameters:
      type: object
      properties:
        restaurant: {type: string, description: The restaurant's name.}
        party_size: {type: integer, description: Number of diners.}
        date: {type: string, description: 'The day, as said.'}
        time: {type: string, description: 'The time, as said.'}
      required: [restaurant]
  CheckBalance:
    description: Get the balance of one of the user's accounts.
    risk: read
    parameters:
      type: object
      properties:
        account:
          type: string
          enum: [checking, savings, credit]
          description: Which account.
  SendPayment:
    description: Send money to a contact.
    risk: destructive
    parameters:
      type: object
      properties:
        recipient: {type: string, description: Who gets the money.}
        amount: {type: number, description: How much to send.}
      required: [recipient, amount]
  RequestPayment:
    description: Ask a contact to pay the user.
    risk: write
    parameters:
      type: object
      properties:
        payer: {type: string, description: Who should pay.}
        amount: {type: number, description: How much to ask for.}
      required: [payer, amount]
  ConvertCurrency:
    description: Convert an amount from one currency to another at today's rate.
    risk: read
    parameters:
      type: object
      properties:
        amount: {type: number, description: The amount.}
        source: {type: string, description: Currency to convert from.}
        target: {type: string, description: Currency to convert to.}
      required: [target]
