actions:
  door.open:
    description: Open a door.
    risk: write
    sensitive: [code]
    parameters:
      type: object
      properties: {door: {type: string}, code: {type: string}}
      required: [door]
