# A smart-home hub's intents, for testing only. Model-written without sight of the training data.
# Descriptions only. The cases are in smart-home-cases.jsonl.
actions:
  device.turn_on:
    description: Turns on a light, switch, fan or other device.
    risk: write
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the device.}
        area: {type: string, description: Room or area.}
      required: [name]
  device.turn_off:
    description: Turns off a light, switch, fan or other device.
    risk: write
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the device.}
        area: {type: string, description: Room or area.}
      required: [name]
  light.set:
    description: Sets the brightness or color of the lights.
    risk: write
    parameters:
      type: object
      properties:
        area: {type: string, description: Room or area.}
        brightness: {type: integer, description: 'Brightness percentage, 0 to 100.'}
        color: {type: string, description: Name of a color.}
  cover.move:
    description: Opens or closes blinds, curtains, shutters or a garage door.
    risk: write
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the cover.}
        direction:
          type: string
          enum: [open, close]
        area: {type: string, description: Room or area.}
      required: [name, direction]
  climate.set_temperature:
    description: Sets the thermostat's target temperature.
    risk: write
    parameters:
      type: object
      properties:
        temperature: {type: number, description: Target in degrees.}
        area: {type: string, description: Room or area.}
      required: [temperature]
  climate.get_temperature:
    description: Gets the current indoor temperature.
    risk: read
    parameters:
      type: object
      properties:
        area: {type: string, description: Room or area.}
  lock.lock:
    description: Locks a door.
    risk: write
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the lock.}
  lock.unlock:
    description: Unlocks a door.
    risk: destructive
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the lock.}
      required: [name]
  vacuum.start:
    description: Starts the robot vacuum.
    risk: write
    parameters:
      type: object
      properties:
        area: {type: string, description: Room or area to clean.}
  vacuum.return_to_base:
    description: Sends the robot vacuum back to its dock.
    risk: write
    parameters:
      type: object
      properties: {}
  media.play:
    description: Searches for music or other media and plays it on a speaker.
    risk: write
    parameters:
      type: object
      properties:
        query: {type: string, description: What to play.}
        area: {type: string, description: Room or area.}
      required: [query]
  media.set_volume:
    description: Sets the volume of a speaker.
    risk: write
    parameters:
      type: object
      properties:
        level: {type: integer, description: 'Volume percentage, 0 to 100.'}
        area: {type: string, description: Room or area.}
      required: [level]
  timer.start:
    description: Starts a countdown timer.
    risk: write
    parameters:
      type: object
      properties:
        duration: {type: string, description: 'How long, as said.'}
        name: {type: string, description: What the timer is for.}
      required: [duration]
