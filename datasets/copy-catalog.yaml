# The five mock tools of the copy test.
actions:
  get_weather:
    description: Get the weather in a city.
    risk: read
    parameters:
      type: object
      properties:
        city: {type: string}
        unit: {type: string, enum: [celsius, fahrenheit]}
      required: [city]
    examples:
      - {text: weather for Turin in celsius, parameters: {city: Turin, unit: celsius}}
  search_web:
    description: Search the web.
    risk: read
    parameters:
      type: object
      properties:
        query: {type: string}
        limit: {type: integer}
      required: [query]
    examples:
      - {text: search for night trains, parameters: {query: night trains}}
  calculate:
    description: Work out an arithmetic expression.
    risk: read
    parameters:
      type: object
      properties:
        expression: {type: string}
      required: [expression]
    examples:
      - {text: work out 6 * 7, parameters: {expression: 6 * 7}}
  send_email:
    description: Send an email.
    risk: write
    destination: to
    parameters:
      type: object
      properties:
        to: {type: string}
        subject: {type: string}
        body: {type: string}
      required: [to, subject]
    examples:
      - text: email desk@example.org about Parking
        parameters: {to: desk@example.org, subject: Parking}
  add_todo:
    description: Add a task to the to-do list.
    risk: write
    parameters:
      type: object
      properties:
        task: {type: string}
        priority: {type: string, enum: [low, normal, high]}
      required: [task]
    examples:
      - {text: add oil the hinges to my list, parameters: {task: oil the hinges}}
