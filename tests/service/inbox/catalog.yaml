actions:
  money.send:
    description: Send money
    says: send {amount} euros to {to}
    parameters:
      type: object
      properties: {to: {type: string}, amount: {type: integer}, note: {type: string}}
      required: [to, amount]
  lights.set:
    description: Change the lights
    says: turn {change} the {room} lights
    risk: write
    parameters:
      type: object
      properties: {change: {enum: ["on", "off"]}, room: {type: string, default: hall}}
      required: [change]
  door.unlock:
    description: Unlock the door
    sensitive: code
    parameters: {type: object, properties: {code: {type: string}}, required: [code]}
