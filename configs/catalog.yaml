# The default catalog: 21 actions of a home assistant. docs/catalog.md describes the format.
datasets:
  - ../datasets/train/commands-errands.jsonl
  - ../datasets/train/commands-home.jsonl
  - ../datasets/train/commands-organiser.jsonl
  - ../datasets/train/unsupported.jsonl
  - ../datasets/train/talk.jsonl
  - ../datasets/train/chat.jsonl

actions:
  alarm.set:
    description: Set an alarm or wake-up call.
    risk: write
    parameters:
      type: object
      properties:
        time: {type: string, description: 'The time, as said.'}
        date: {type: string, description: 'The day, as said.'}
  alarm.remove:
    description: Cancel an alarm.
    risk: destructive
    parameters:
      type: object
      properties:
        time: {type: string, description: 'The time, as said.'}
  calendar.add:
    description: Add an event or a reminder to the calendar.
    says: add {event} to the calendar
    risk: write
    parameters:
      type: object
      properties:
        event: {type: string, description: What the event is.}
        date: {type: string, description: 'The day, as said.'}
        time: {type: string, description: 'The time, as said.'}
  calendar.list:
    description: Look up events and reminders in the calendar.
    says: check the calendar[ for {date}]
    risk: read
    parameters:
      type: object
      properties:
        date: {type: string, description: 'The day, as said.'}
  calendar.remove:
    description: Delete events from the calendar.
    says: delete {event} from the calendar
    risk: destructive
    parameters:
      type: object
      properties:
        event: {type: string, description: What the event is.}
        date: {type: string, description: 'The day, as said.'}
  email.send:
    description: Send an email or reply to one.
    risk: write
    destination: to
    sensitive: [body]
    parameters:
      type: object
      properties:
        to: {type: string, description: The recipient.}
        subject: {type: string, description: The subject line.}
        body: {type: string, description: The message.}
      required: [to]
  email.read:
    description: Check the inbox.
    says: check the inbox[ for mail from {sender}]
    risk: read
    parameters:
      type: object
      properties:
        sender: {type: string, description: Whose mail to look for.}
  todo.add:
    description: Add an item to a to-do or shopping list.
    says: add {item} to the [{list} ]list
    risk: write
    destination: list
    parameters:
      type: object
      properties:
        item: {type: string, description: What to add.}
        list: {type: string, description: The list's name.}
      required: [item]
  weather.get:
    description: Get the weather or the forecast.
    risk: read
    destination: location
    parameters:
      type: object
      properties:
        location: {type: string, description: The place.}
        date: {type: string, description: 'The day, as said.'}
  media.play:
    description: Play music, radio, a podcast, an audiobook or a video.
    says: play {query}
    risk: write
    parameters:
      type: object
      properties:
        query: {type: string, description: What to play.}
  news.get:
    description: Get the latest news.
    risk: read
    parameters:
      type: object
      properties:
        topic: {type: string, description: The topic.}
  lights.set:
    description: Change the lights.
    risk: write
    destination: room
    parameters:
      type: object
      properties:
        change: {type: string, enum: ['on', 'off', dim, brighten, color]}
        room: {type: string, description: The room.}
        color: {type: string, description: The color.}
      required: [change]
  volume.set:
    description: Change the speaker volume.
    risk: write
    parameters:
      type: object
      properties:
        change: {type: string, enum: [up, down, mute]}
      required: [change]
  calculator.evaluate:
    description: Do arithmetic.
    says: work out {expression}
    risk: read
    parameters:
      type: object
      properties:
        expression: {type: string, description: The calculation.}
      required: [expression]
  taxi.book:
    description: Book a taxi or a ride.
    risk: write
    destination: destination
    parameters:
      type: object
      properties:
        destination: {type: string, description: Where to go.}
        time: {type: string, description: 'The time, as said.'}
  social.post:
    description: Post on social media.
    says: post {text} on social media
    risk: write
    parameters:
      type: object
      properties:
        text: {type: string, description: What to post.}
  web.search:
    description: Search the web, when asked to search for, find or look up something.
    risk: read
    parameters:
      type: object
      properties:
        query: {type: string, description: What to search for.}
      required: [query]
  notification.send:
    description: Show a notification on the user's device.
    risk: write
    parameters:
      type: object
      properties:
        message: {type: string, description: The text to show.}
      required: [message]
  device.bluetooth.enable:
    description: Turn Bluetooth on.
    risk: write
    parameters:
      type: object
      properties: {}
  file.delete:
    description: Delete a file.
    says: delete the file {path}
    risk: destructive
    destination: path
    parameters:
      type: object
      properties:
        path: {type: string, description: The file's path or name.}
      required: [path]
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
