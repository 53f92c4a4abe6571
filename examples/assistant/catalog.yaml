actions:
  todo.add:
    description: Add an item to the to-do list.
    risk: write
    parameters:
      type: object
      properties:
        item: {type: string, minLength: 1, description: What to add.}
      required: [item]
    examples:
      - {text: add buy milk to my list, parameters: {item: buy milk}}
      - {text: put call the dentist on the to-do list, parameters: {item: call the dentist}}
      - {text: "new task: renew the passport", parameters: {item: renew the passport}}
      - {text: remind me to water the plants, parameters: {item: water the plants}}
      - {text: can you add stamps, parameters: {item: stamps}}
      - {text: write down fix the gutter, parameters: {item: fix the gutter}}
      - {text: make a note to pay the rent, parameters: {item: pay the rent}}
      - {text: please stick batteries on my list, parameters: {item: batteries}}
      - {text: add something to my list, parameters: {}}
      - {text: create a new to-do, parameters: {}}
  todo.list:
    description: Read out the to-do list.
    risk: read
    parameters: {type: object, properties: {}}
    examples:
      - what is on my list
      - show my to-dos
      - read me the list
      - what do I still have to do
      - is there anything left on the to-do list
      - list my tasks
      - which tasks are open
      - let me see the to-do list
  todo.remove:
    description: Remove an item from the to-do list.
    risk: destructive
    parameters:
      type: object
      properties:
        item: {type: string, minLength: 1, description: What to remove.}
      required: [item]
    examples:
      - {text: remove buy milk from my list, parameters: {item: buy milk}}
      - {text: cross off call the dentist, parameters: {item: call the dentist}}
      - {text: delete the task pay the rent, parameters: {item: pay the rent}}
      - {text: take stamps off the list, parameters: {item: stamps}}
      - {text: mark water the plants as done, parameters: {item: water the plants}}
      - {text: please drop batteries from my to-dos, parameters: {item: batteries}}
      - {text: tick off fix the gutter, parameters: {item: fix the gutter}}
      - {text: remove something from the list, parameters: {}}
  calculator.evaluate:
    description: Do arithmetic.
    risk: read
    parameters:
      type: object
      properties:
        expression: {type: string, maxLength: 200, description: The calculation.}
      required: [expression]
    examples:
      - {text: what is 12 times 7, parameters: {expression: 12 times 7}}
      - {text: calculate 144 / 12, parameters: {expression: 144 / 12}}
      - {text: how much is nineteen plus four, parameters: {expression: nineteen plus four}}
      - {text: work out 250 minus 87, parameters: {expression: 250 minus 87}}
      - {text: what's 81 divided by 9, parameters: {expression: 81 divided by 9}}
      - {text: compute (3 + 4) * 5, parameters: {expression: (3 + 4) * 5}}
      - {text: 6.5 x 4 please, parameters: {expression: 6.5 x 4}}
      - {text: tell me what 1000 - 365 is, parameters: {expression: 1000 - 365}}
