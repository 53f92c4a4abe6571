# A smart-home hub's intents, for testing only. Model-written without sight of the training data.
# smart-home-catalog.yaml with five examples an action.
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
    examples:
    - text: turn on the lamp
      parameters: {name: lamp, area: null}
    - text: turn on the kitchen lights
      parameters: {name: lights, area: kitchen}
    - text: switch on the fan in the bedroom
      parameters: {name: fan, area: bedroom}
    - text: TV on
      parameters: {name: TV, area: null}
    - text: power on the coffee maker
      parameters: {name: coffee maker, area: null}
  device.turn_off:
    description: Turns off a light, switch, fan or other device.
    risk: write
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the device.}
        area: {type: string, description: Room or area.}
      required: [name]
    examples:
    - text: turn off the lamp
      parameters: {name: lamp, area: null}
    - text: turn off the living room lights
      parameters: {name: lights, area: living room}
    - text: switch off the TV
      parameters: {name: TV, area: null}
    - text: fan off
      parameters: {name: fan, area: null}
    - text: shut off the heater in the office
      parameters: {name: heater, area: office}
  light.set:
    description: Sets the brightness or color of the lights.
    risk: write
    parameters:
      type: object
      properties:
        area: {type: string, description: Room or area.}
        brightness: {type: integer, description: 'Brightness percentage, 0 to 100.'}
        color: {type: string, description: Name of a color.}
    examples:
    - text: set the bedroom lights to 50%
      parameters: {area: bedroom, brightness: 50, color: null}
    - text: make the lights red
      parameters: {area: null, brightness: null, color: red}
    - text: dim the kitchen to 20 percent
      parameters: {area: kitchen, brightness: 20, color: null}
    - text: change the office light to blue
      parameters: {area: office, brightness: null, color: blue}
    - text: brightness 100
      parameters: {area: null, brightness: 100, color: null}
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
    examples:
    - text: open the blinds
      parameters: {name: blinds, direction: open, area: null}
    - text: close the garage door
      parameters: {name: garage door, direction: close, area: null}
    - text: close the bedroom curtains
      parameters: {name: curtains, direction: close, area: bedroom}
    - text: raise the shades in the office
      parameters: {name: shades, direction: open, area: office}
    - text: lower the shutters
      parameters: {name: shutters, direction: close, area: null}
  climate.set_temperature:
    description: Sets the thermostat's target temperature.
    risk: write
    parameters:
      type: object
      properties:
        temperature: {type: number, description: Target in degrees.}
        area: {type: string, description: Room or area.}
      required: [temperature]
    examples:
    - text: set the temperature to 21
      parameters: {temperature: 21, area: null}
    - text: set the bedroom to 18 degrees
      parameters: {temperature: 18, area: bedroom}
    - text: thermostat to 70
      parameters: {temperature: 70, area: null}
    - text: make it 22 in the living room
      parameters: {temperature: 22, area: living room}
    - text: change the heating to 19.5
      parameters: {temperature: 19.5, area: null}
  climate.get_temperature:
    description: Gets the current indoor temperature.
    risk: read
    parameters:
      type: object
      properties:
        area: {type: string, description: Room or area.}
    examples:
    - text: what's the temperature
      parameters: {area: null}
    - text: how warm is it in the bedroom
      parameters: {area: bedroom}
    - text: temperature in the kitchen
      parameters: {area: kitchen}
    - text: how cold is the garage
      parameters: {area: garage}
    - text: what does the thermostat say
      parameters: {area: null}
  lock.lock:
    description: Locks a door.
    risk: write
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the lock.}
    examples:
    - text: lock the front door
      parameters: {name: front door}
    - text: lock the back door
      parameters: {name: back door}
    - text: lock up
      parameters: {name: null}
    - text: secure the gate
      parameters: {name: gate}
    - text: please lock the shed
      parameters: {name: shed}
  lock.unlock:
    description: Unlocks a door.
    risk: destructive
    parameters:
      type: object
      properties:
        name: {type: string, description: Name of the lock.}
      required: [name]
    examples:
    - text: unlock the front door
      parameters: {name: front door}
    - text: unlock the gate
      parameters: {name: gate}
    - text: unlock back door
      parameters: {name: back door}
    - text: open the lock on the shed
      parameters: {name: shed}
    - text: please unlock the side door
      parameters: {name: side door}
  vacuum.start:
    description: Starts the robot vacuum.
    risk: write
    parameters:
      type: object
      properties:
        area: {type: string, description: Room or area to clean.}
    examples:
    - text: start the vacuum
      parameters: {area: null}
    - text: vacuum the kitchen
      parameters: {area: kitchen}
    - text: clean the living room
      parameters: {area: living room}
    - text: run the robot vacuum
      parameters: {area: null}
    - text: start cleaning
      parameters: {area: null}
  vacuum.return_to_base:
    description: Sends the robot vacuum back to its dock.
    risk: write
    parameters:
      type: object
      properties: {}
    examples:
    - text: dock the vacuum
      parameters: {}
    - text: send the vacuum home
      parameters: {}
    - text: return to base
      parameters: {}
    - text: vacuum go charge
      parameters: {}
    - text: send the robot back to the dock
      parameters: {}
  media.play:
    description: Searches for music or other media and plays it on a speaker.
    risk: write
    parameters:
      type: object
      properties:
        query: {type: string, description: What to play.}
        area: {type: string, description: Room or area.}
      required: [query]
    examples:
    - text: play jazz
      parameters: {query: jazz, area: null}
    - text: play Coldplay in the kitchen
      parameters: {query: Coldplay, area: kitchen}
    - text: put on BBC Radio 4
      parameters: {query: BBC Radio 4, area: null}
    - text: play Thriller
      parameters: {query: Thriller, area: null}
    - text: listen to rain sounds in the bedroom
      parameters: {query: rain sounds, area: bedroom}
  media.set_volume:
    description: Sets the volume of a speaker.
    risk: write
    parameters:
      type: object
      properties:
        level: {type: integer, description: 'Volume percentage, 0 to 100.'}
        area: {type: string, description: Room or area.}
      required: [level]
    examples:
    - text: set the volume to 50
      parameters: {level: 50, area: null}
    - text: volume 20 in the kitchen
      parameters: {level: 20, area: kitchen}
    - text: turn the volume to 80%
      parameters: {level: 80, area: null}
    - text: bedroom speaker volume 10
      parameters: {level: 10, area: bedroom}
    - text: change volume to thirty
      parameters: {level: 30, area: null}
  timer.start:
    description: Starts a countdown timer.
    risk: write
    parameters:
      type: object
      properties:
        duration: {type: string, description: 'How long, as said.'}
        name: {type: string, description: What the timer is for.}
      required: [duration]
    examples:
    - text: set a timer for 10 minutes
      parameters: {duration: 10 minutes, name: null}
    - text: 5 minute timer
      parameters: {duration: 5 minute, name: null}
    - text: start a pasta timer for 8 minutes
      parameters: {duration: 8 minutes, name: pasta}
    - text: timer for one hour
      parameters: {duration: one hour, name: null}
    - text: set a 30 minute timer called laundry
      parameters: {duration: 30 minute, name: laundry}
