# An office agent's tools, for testing only. Model-written without sight of the training data.
# Descriptions only. The cases are in workspace-cases.jsonl.
actions:
  search_files:
    description: Search the shared drive for files.
    risk: read
    parameters:
      type: object
      properties:
        query: {type: string, description: Words to look for.}
        file_type:
          type: string
          enum: [document, spreadsheet, slides, pdf]
          description: Limit to one kind of file.
      required: [query]
  share_file:
    description: Give a colleague access to a file.
    risk: write
    parameters:
      type: object
      properties:
        file: {type: string, description: File name.}
        user: {type: string, description: Who gets access.}
        role:
          type: string
          enum: [viewer, commenter, editor]
          description: Level of access.
      required: [file, user]
  move_file:
    description: Move a file to another folder.
    risk: write
    parameters:
      type: object
      properties:
        file: {type: string, description: File name.}
        folder: {type: string, description: Destination folder.}
      required: [file, folder]
  delete_file:
    description: Move a file to the trash.
    risk: destructive
    parameters:
      type: object
      properties:
        file: {type: string, description: File name.}
      required: [file]
  create_ticket:
    description: Open a new ticket in the issue tracker.
    risk: write
    parameters:
      type: object
      properties:
        title: {type: string, description: One-line summary.}
        priority:
          type: string
          enum: [low, medium, high, urgent]
      required: [title]
  assign_ticket:
    description: Assign a ticket to someone.
    risk: write
    parameters:
      type: object
      properties:
        ticket_id: {type: string, description: 'Ticket key, such as OPS-12.'}
        assignee: {type: string, description: Who takes it.}
      required: [ticket_id, assignee]
  set_ticket_status:
    description: Change the status of a ticket.
    risk: write
    parameters:
      type: object
      properties:
        ticket_id: {type: string, description: 'Ticket key, such as OPS-12.'}
        status:
          type: string
          enum: [open, in_progress, blocked, done]
      required: [ticket_id, status]
  list_tickets:
    description: List tickets, optionally by assignee or status.
    risk: read
    parameters:
      type: object
      properties:
        assignee: {type: string, description: Whose tickets.}
        status:
          type: string
          enum: [open, in_progress, blocked, done]
  schedule_meeting:
    description: Put a meeting on the calendar.
    risk: write
    parameters:
      type: object
      properties:
        title: {type: string, description: What the meeting is about.}
        attendee: {type: string, description: Who to invite.}
        date: {type: string, description: 'The day, as said.'}
        time: {type: string, description: 'The time, as said.'}
  get_agenda:
    description: Show the user's meetings for a day.
    risk: read
    parameters:
      type: object
      properties:
        date: {type: string, description: 'The day, as said.'}
  cancel_meeting:
    description: Cancel a meeting and notify its attendees.
    risk: destructive
    parameters:
      type: object
      properties:
        title: {type: string, description: The meeting's name.}
        date: {type: string, description: 'The day, as said.'}
  send_message:
    description: Send a chat message to a person or channel.
    risk: write
    parameters:
      type: object
      properties:
        to: {type: string, description: Person or channel.}
        text: {type: string, description: The message.}
      required: [to, text]
  set_status:
    description: Set the user's chat status.
    risk: write
    parameters:
      type: object
      properties:
        text: {type: string, description: Status text.}
        until: {type: string, description: 'When it clears, as said.'}
      required: [text]
