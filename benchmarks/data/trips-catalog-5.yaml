# A travel and payments assistant, for testing only. Model-written without sight of the training data.
# trips-catalog.yaml with five examples an action.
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
    examples:
    - text: Find flights from Boston to Denver
      parameters: {origin: Boston, destination: Denver, date: null, cabin: null}
    - text: I need a flight to Paris on Friday
      parameters: {origin: null, destination: Paris, date: Friday, cabin: null}
    - text: Search business class flights to Tokyo
      parameters: {origin: null, destination: Tokyo, date: null, cabin: business}
    - text: flights from London to Rome tomorrow
      parameters: {origin: London, destination: Rome, date: tomorrow, cabin: null}
    - text: I want to fly to Miami
      parameters: {origin: null, destination: Miami, date: null, cabin: null}
  GetFlightStatus:
    description: Check whether a flight is on time.
    risk: read
    parameters:
      type: object
      properties:
        flight_number: {type: string, description: The flight's number.}
      required: [flight_number]
    examples:
    - text: Is BA117 on time?
      parameters: {flight_number: BA117}
    - text: status of flight UA 90
      parameters: {flight_number: UA 90}
    - text: Is my flight delayed?
      parameters: {flight_number: null}
    - text: check flight DL404
      parameters: {flight_number: DL404}
    - text: When does AF22 land?
      parameters: {flight_number: AF22}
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
    examples:
    - text: Buy a train ticket to York
      parameters: {origin: null, destination: York, date: null, travelers: null}
    - text: 2 train tickets from Paris to Lyon
      parameters: {origin: Paris, destination: Lyon, date: null, travelers: 2}
    - text: Book the train to Boston tomorrow
      parameters: {origin: null, destination: Boston, date: tomorrow, travelers: null}
    - text: I need rail tickets for 3 people to Milan
      parameters: {origin: null, destination: Milan, date: null, travelers: 3}
    - text: train from Leeds to London on Monday
      parameters: {origin: Leeds, destination: London, date: Monday, travelers: null}
  SearchHotels:
    description: Find hotels in a city.
    risk: read
    parameters:
      type: object
      properties:
        city: {type: string, description: Where to stay.}
        stars: {type: integer, description: Star rating.}
      required: [city]
    examples:
    - text: Find hotels in Berlin
      parameters: {city: Berlin, stars: null}
    - text: Show me 4 star hotels in Madrid
      parameters: {city: Madrid, stars: 4}
    - text: I need a place to stay in Austin
      parameters: {city: Austin, stars: null}
    - text: search for a hotel
      parameters: {city: null, stars: null}
    - text: five star hotel in Dubai
      parameters: {city: Dubai, stars: 5}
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
    examples:
    - text: Book a room at the Hilton
      parameters: {hotel: Hilton, check_in: null, nights: null}
    - text: Reserve the Marriott for 3 nights
      parameters: {hotel: Marriott, check_in: null, nights: 3}
    - text: Book Hotel Adlon from Friday for two nights
      parameters: {hotel: Hotel Adlon, check_in: Friday, nights: 2}
    - text: I want to stay at the Ritz tomorrow
      parameters: {hotel: Ritz, check_in: tomorrow, nights: null}
    - text: reserve a room
      parameters: {hotel: null, check_in: null, nights: null}
  CancelBooking:
    description: Cancel an existing booking.
    risk: destructive
    parameters:
      type: object
      properties:
        reference: {type: string, description: The booking reference.}
      required: [reference]
    examples:
    - text: Cancel booking ABC123
      parameters: {reference: ABC123}
    - text: cancel my reservation
      parameters: {reference: null}
    - text: I want to cancel XK42P
      parameters: {reference: XK42P}
    - text: Please cancel reservation 88213
      parameters: {reference: '88213'}
    - text: cancel my trip, ref QW901
      parameters: {reference: QW901}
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
    examples:
    - text: Rent a car in Denver
      parameters: {city: Denver, date: null, size: null}
    - text: I need an SUV in Phoenix on Monday
      parameters: {city: Phoenix, date: Monday, size: suv}
    - text: book a compact rental car
      parameters: {city: null, date: null, size: compact}
    - text: car hire in Malaga tomorrow
      parameters: {city: Malaga, date: tomorrow, size: null}
    - text: Reserve a van in Dallas
      parameters: {city: Dallas, date: null, size: van}
  GetRide:
    description: Order a taxi to a destination.
    risk: write
    parameters:
      type: object
      properties:
        destination: {type: string, description: Where to go.}
        riders: {type: integer, description: Number of people.}
      required: [destination]
    examples:
    - text: Get me a taxi to the airport
      parameters: {destination: airport, riders: null}
    - text: I need a cab to Union Station
      parameters: {destination: Union Station, riders: null}
    - text: ride for 3 to the Hilton
      parameters: {destination: Hilton, riders: 3}
    - text: call a taxi
      parameters: {destination: null, riders: null}
    - text: Order a ride to 5 Main Street
      parameters: {destination: 5 Main Street, riders: null}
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
    examples:
    - text: Book a table at Nobu
      parameters: {restaurant: Nobu, party_size: null, date: null, time: null}
    - text: Table for 2 at Luigi's at 7pm
      parameters: {restaurant: Luigi's, party_size: 2, date: null, time: 7pm}
    - text: Reserve Dishoom for four tomorrow
      parameters: {restaurant: Dishoom, party_size: 4, date: tomorrow, time: null}
    - text: dinner reservation at Zuma on Friday at 8
      parameters: {restaurant: Zuma, party_size: null, date: Friday, time: '8'}
    - text: I want to book a restaurant
      parameters: {restaurant: null, party_size: null, date: null, time: null}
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
    examples:
    - text: What's my balance?
      parameters: {account: null}
    - text: checking balance
      parameters: {account: checking}
    - text: How much is in savings?
      parameters: {account: savings}
    - text: Show my credit card balance
      parameters: {account: credit}
    - text: How much money do I have?
      parameters: {account: null}
  SendPayment:
    description: Send money to a contact.
    risk: destructive
    parameters:
      type: object
      properties:
        recipient: {type: string, description: Who gets the money.}
        amount: {type: number, description: How much to send.}
      required: [recipient, amount]
    examples:
    - text: Send $50 to Alice
      parameters: {recipient: Alice, amount: 50}
    - text: Pay Bob 20
      parameters: {recipient: Bob, amount: 20}
    - text: transfer 100 dollars to Mom
      parameters: {recipient: Mom, amount: 100}
    - text: I want to send money to Raj
      parameters: {recipient: Raj, amount: null}
    - text: make a payment
      parameters: {recipient: null, amount: null}
  RequestPayment:
    description: Ask a contact to pay the user.
    risk: write
    parameters:
      type: object
      properties:
        payer: {type: string, description: Who should pay.}
        amount: {type: number, description: How much to ask for.}
      required: [payer, amount]
    examples:
    - text: Request $20 from Bob
      parameters: {payer: Bob, amount: 20}
    - text: Ask Alice for 50 dollars
      parameters: {payer: Alice, amount: 50}
    - text: charge Sam 15
      parameters: {payer: Sam, amount: 15}
    - text: request money from Kim
      parameters: {payer: Kim, amount: null}
    - text: send a payment request
      parameters: {payer: null, amount: null}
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
    examples:
    - text: Convert 100 dollars to euros
      parameters: {amount: 100, source: dollars, target: euros}
    - text: What is 50 GBP in USD?
      parameters: {amount: 50, source: GBP, target: USD}
    - text: euro to yen rate
      parameters: {amount: null, source: euro, target: yen}
    - text: How much is 20 francs in pounds?
      parameters: {amount: 20, source: francs, target: pounds}
    - text: exchange rate for pesos
      parameters: {amount: null, source: null, target: pesos}
