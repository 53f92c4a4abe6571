# An office agent's tools, for testing only. Model-written without sight of the training data.
# workspace-catalog.yaml with five examples an action.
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
    examples:
    - text: find the budget spreadsheet
      parameters: {query: budget, file_type: spreadsheet}
    - text: search files for onboarding
      parameters: {query: onboarding, file_type: null}
    - text: look for PDFs about security
      parameters: {query: security, file_type: pdf}
    - text: where is the roadmap
      parameters: {query: roadmap, file_type: null}
    - text: find slides on pricing
      parameters: {query: pricing, file_type: slides}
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
    examples:
    - text: share budget.xlsx with Anna
      parameters: {file: budget.xlsx, user: Anna, role: null}
    - text: give Tom edit access to the roadmap
      parameters: {file: roadmap, user: Tom, role: editor}
    - text: share notes.docx with Li as viewer
      parameters: {file: notes.docx, user: Li, role: viewer}
    - text: let Sara comment on the proposal
      parameters: {file: proposal, user: Sara, role: commenter}
    - text: share a file with Max
      parameters: {file: null, user: Max, role: null}
  move_file:
    description: Move a file to another folder.
    risk: write
    parameters:
      type: object
      properties:
        file: {type: string, description: File name.}
        folder: {type: string, description: Destination folder.}
      required: [file, folder]
    examples:
    - text: move report.pdf to Archive
      parameters: {file: report.pdf, folder: Archive}
    - text: put notes.txt in the Projects folder
      parameters: {file: notes.txt, folder: Projects}
    - text: move the budget into Finance
      parameters: {file: budget, folder: Finance}
    - text: move draft.docx
      parameters: {file: draft.docx, folder: null}
    - text: file invoice.pdf under Billing
      parameters: {file: invoice.pdf, folder: Billing}
  delete_file:
    description: Move a file to the trash.
    risk: destructive
    parameters:
      type: object
      properties:
        file: {type: string, description: File name.}
      required: [file]
    examples:
    - text: delete old.txt
      parameters: {file: old.txt}
    - text: remove draft.docx
      parameters: {file: draft.docx}
    - text: trash the test report
      parameters: {file: test report}
    - text: delete a file
      parameters: {file: null}
    - text: get rid of backup.zip
      parameters: {file: backup.zip}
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
    examples:
    - text: 'create a ticket: login page is down'
      parameters: {title: login page is down, priority: null}
    - text: file a high priority bug for broken checkout
      parameters: {title: broken checkout, priority: high}
    - text: new ticket
      parameters: {title: null, priority: null}
    - text: open an issue called update docs
      parameters: {title: update docs, priority: null}
    - text: 'urgent ticket: database is full'
      parameters: {title: database is full, priority: urgent}
  assign_ticket:
    description: Assign a ticket to someone.
    risk: write
    parameters:
      type: object
      properties:
        ticket_id: {type: string, description: 'Ticket key, such as OPS-12.'}
        assignee: {type: string, description: Who takes it.}
      required: [ticket_id, assignee]
    examples:
    - text: assign OPS-12 to Maria
      parameters: {ticket_id: OPS-12, assignee: Maria}
    - text: give BUG-7 to Ken
      parameters: {ticket_id: BUG-7, assignee: Ken}
    - text: reassign WEB-301 to Ali
      parameters: {ticket_id: WEB-301, assignee: Ali}
    - text: assign IT-5
      parameters: {ticket_id: IT-5, assignee: null}
    - text: make Joe the assignee of APP-44
      parameters: {ticket_id: APP-44, assignee: Joe}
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
    examples:
    - text: close OPS-12
      parameters: {ticket_id: OPS-12, status: done}
    - text: mark BUG-7 as in progress
      parameters: {ticket_id: BUG-7, status: in_progress}
    - text: set WEB-3 to blocked
      parameters: {ticket_id: WEB-3, status: blocked}
    - text: reopen IT-5
      parameters: {ticket_id: IT-5, status: open}
    - text: move APP-44 to done
      parameters: {ticket_id: APP-44, status: done}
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
    examples:
    - text: list tickets
      parameters: {assignee: null, status: null}
    - text: show open tickets
      parameters: {assignee: null, status: open}
    - text: what tickets does Maria have
      parameters: {assignee: Maria, status: null}
    - text: Ken's blocked tickets
      parameters: {assignee: Ken, status: blocked}
    - text: which issues are in progress
      parameters: {assignee: null, status: in_progress}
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
    examples:
    - text: schedule a meeting with Anna tomorrow at 3pm
      parameters: {title: null, attendee: Anna, date: tomorrow, time: 3pm}
    - text: book sprint planning on Monday
      parameters: {title: sprint planning, attendee: null, date: Monday, time: null}
    - text: set up a call with Tom
      parameters: {title: null, attendee: Tom, date: null, time: null}
    - text: add design review at 10am
      parameters: {title: design review, attendee: null, date: null, time: 10am}
    - text: meeting with Li about hiring on Friday
      parameters: {title: hiring, attendee: Li, date: Friday, time: null}
  get_agenda:
    description: Show the user's meetings for a day.
    risk: read
    parameters:
      type: object
      properties:
        date: {type: string, description: 'The day, as said.'}
    examples:
    - text: what's on my calendar
      parameters: {date: null}
    - text: show my meetings tomorrow
      parameters: {date: tomorrow}
    - text: agenda for Monday
      parameters: {date: Monday}
    - text: what do I have today
      parameters: {date: today}
    - text: my schedule on June 5
      parameters: {date: June 5}
  cancel_meeting:
    description: Cancel a meeting and notify its attendees.
    risk: destructive
    parameters:
      type: object
      properties:
        title: {type: string, description: The meeting's name.}
        date: {type: string, description: 'The day, as said.'}
    examples:
    - text: cancel the standup
      parameters: {title: standup, date: null}
    - text: cancel tomorrow's design review
      parameters: {title: design review, date: tomorrow}
    - text: delete my meeting on Friday
      parameters: {title: null, date: Friday}
    - text: call off the retro
      parameters: {title: retro, date: null}
    - text: remove sprint planning on Monday
      parameters: {title: sprint planning, date: Monday}
  send_message:
    description: Send a chat message to a person or channel.
    risk: write
    parameters:
      type: object
      properties:
        to: {type: string, description: Person or channel.}
        text: {type: string, description: The message.}
      required: [to, text]
    examples:
    - text: message Anna that I'm late
      parameters: {to: Anna, text: I'm late}
    - text: 'post in #general: lunch is here'
      parameters: {to: '#general', text: lunch is here}
    - text: tell Tom the build passed
      parameters: {to: Tom, text: the build passed}
    - text: DM Li
      parameters: {to: Li, text: null}
    - text: 'send hello to #random'
      parameters: {to: '#random', text: hello}
  set_status:
    description: Set the user's chat status.
    risk: write
    parameters:
      type: object
      properties:
        text: {type: string, description: Status text.}
        until: {type: string, description: 'When it clears, as said.'}
      required: [text]
    examples:
    - text: set my status to lunch
      parameters: {text: lunch, until: null}
    - text: 'status: in a meeting until 3pm'
      parameters: {text: in a meeting, until: 3pm}
    - text: mark me as away
      parameters: {text: away, until: null}
    - text: change my status to on vacation until Monday
      parameters: {text: on vacation, until: Monday}
    - text: update my status
      parameters: {text: null, until: null}
