# Everything that the assistant can do. Replace these actions with your own.
#
# The gate learns from `examples` to tell a request from talk, so vary their wording, and add
# more when it misses something. An example with `parameters` also shows the model how to fill
# them: list all that its text says.
actions:
  weather.get:
    description: Get the weather or the forecast.
    risk: read               # read, write or destructive; left out, it is destructive
    destination: location    # the parameter that says where or to whom
    parameters:              # JSON Schema; a parameter that is not declared is refused
      type: object
      properties:
        location: {type: string, description: The place.}
        date: {type: string, description: "The day, as said."}
    examples:
      - {text: what's the weather in Porto, parameters: {location: Porto}}
      - {text: will it rain tomorrow, parameters: {date: tomorrow}}
      - {text: forecast for Nairobi on Sunday, parameters: {location: Nairobi, date: Sunday}}
      - {text: how cold is it outside, parameters: {}}
      - do I need an umbrella today
      - is it going to snow this weekend
      - tell me the temperature in Quito
      - how windy will it be this afternoon
      - give me the weather report
      - check whether it's sunny at the coast
      - any storms expected tonight
      - should I take a coat

  lights.set:
    description: Change the lights.
    risk: write
    destination: room
    parameters:
      type: object
      properties:
        change: {type: string, enum: [on, off, dim, brighten]}
        room: {type: string, description: The room.}
      required: [change]     # if this is not said, the verdict is `clarify`
    examples:
      - {text: turn on the hall lights, parameters: {change: on, room: hall}}
      - {text: lights off, parameters: {change: off}}
      - {text: dim the lamp in the study, parameters: {change: dim, room: study}}
      - {text: turn off the bedroom light, parameters: {change: off, room: bedroom}}
      - {text: make the lights brighter, parameters: {change: brighten}}
      - switch the porch light on
      - could you turn the lights down a little
      - kill the lights in the garage
      - put the bathroom lights on please
      - brighten the living room
      - switch off all the lamps
      - I need some light in the cellar

  todo.add:
    description: Add an item to a to-do or shopping list.
    risk: write
    destination: list
    parameters:
      type: object
      properties:
        item: {type: string, description: What to add.}
        list: {type: string, description: The list's name.}
      required: [item]
    examples:
      - {text: add lentils to the shopping list, parameters: {item: lentils, list: shopping}}
      - {text: put fix the gate on my list, parameters: {item: fix the gate}}
      - {text: new task renew my passport, parameters: {item: renew my passport}}
      - {text: stick sunscreen on the packing list, parameters: {item: sunscreen, list: packing}}
      - add call the plumber to my to-do list
      - can you put batteries on the list
      - note down that I have to return the books
      - include coffee in the groceries
      - we're out of rice so add it to the list
      - write stamps on my errands list
      - add a task to water the plants
      - please add eggs and flour

  message.send:
    description: Send a text message.
    risk: write
    destination: to
    sensitive: [body]        # masked in the journal
    parameters:
      type: object
      properties:
        to: {type: string, description: The recipient.}
        body: {type: string, description: The message.}
      required: [to, body]
    examples:
      - {text: text dad that I'm on my way, parameters: {to: dad, body: I'm on my way}}
      - {text: tell the coach we will be late, parameters: {to: the coach, body: we will be late}}
      - {text: send a message to mum, parameters: {to: mum}}
      - {text: message grandma happy birthday, parameters: {to: grandma, body: happy birthday}}
      - send my brother a text saying dinner is ready
      - let the babysitter know we're home at ten
      - can you text my boss that I'm ill
      - write to the neighbours that the parcel came
      - send an SMS to the landlord about the boiler
      - ask my sister by text whether she has the keys
      - drop the team a message that practice is off
      - text my wife good night

  payment.send:
    description: Send money to someone.
    risk: destructive
    destination: to
    parameters:
      type: object
      properties:
        to: {type: string, description: The payee.}
        amount: {type: number, exclusiveMinimum: 0}
      required: [to, amount]
    examples:
      - {text: send 20 to my brother, parameters: {to: my brother, amount: 20}}
      - {text: pay the gardener 45 euros, parameters: {to: the gardener, amount: 45}}
      - {text: transfer some money to mum, parameters: {to: mum}}
      - {text: wire $700 to the landlord, parameters: {to: the landlord, amount: 700}}
      - pay my flatmate back 12 pounds
      - can you send the cleaner 60 dollars
      - make a payment of 150 to the dentist
      - transfer 35 to the football club
      - give my niece 10 from my account
      - I'd like to send money to my cousin
      - settle the 80 that I owe the tutor
      - please pay 9.50 to the bakery
