# A retail-banking catalog, for testing intent-gate on actions other than its own.
# The examples, and the cases in bank-cases.jsonl, are model-written and model-labelled.
actions:
  account.balance:
    description: Get the balance of an account.
    risk: read
    parameters:
      type: object
      properties:
        account: {type: string, description: The account's name.}
    examples:
      - "What's my balance?"
      - "How much money have I got?"
      - "balance check please"
      - "Am I in the red?"
      - "tell me what's available to spend"
      - "Show me where my accounts stand."
      - "kindly tell my account balance"
      - "do i have enough in there to get through the week"
      - "I'd like to know my current funds."
      - "whats left after rent went out"
      - {text: "How much is in savings?", parameters: {account: "savings"}}
      - {text: "checking balance", parameters: {account: "checking"}}
      - {text: "Read me the balance on my joint account.", parameters: {account: "joint"}}
      - {text: "what's sitting in the uh holiday account", parameters: {account: "holiday"}}
      - {text: "Give me the total in my business account.", parameters: {account: "business"}}
  transactions.list:
    description: List recent transactions.
    risk: read
    parameters:
      type: object
      properties:
        merchant: {type: string, description: The merchant.}
        period: {type: string, description: 'The period, as said.'}
    examples:
      - "Show my recent transactions."
      - "What have I been spending on?"
      - "list the latest activity on my account"
      - "Where did all my money go? Show me."
      - "mini statement please"
      - "Read out my last few purchases."
      - "any new charges on my card"
      - "I want to go over my payment history."
      - "what's come in and gone out lately"
      - "Has my salary been credited?"
      - {text: "What did I spend at Tesco last month?", parameters: {merchant: "Tesco", period: "last month"}}
      - {text: "transactions from this week", parameters: {merchant: null, period: "this week"}}
      - {text: "Pull up every Amazon charge.", parameters: {merchant: "Amazon", period: null}}
      - {text: "show me payments to shell in march", parameters: {merchant: "shell", period: "march"}}
      - {text: "What went out of my account yesterday?", parameters: {merchant: null, period: "yesterday"}}
  transfer.send:
    description: Transfer money to a person.
    risk: destructive
    parameters:
      type: object
      properties:
        to: {type: string, description: The payee.}
        amount: {type: number, exclusiveMinimum: 0}
        reference: {type: string, description: The payment reference.}
      required: [to, amount]
    examples:
      - "I want to send someone money."
      - "Make a transfer."
      - "start a bank transfer for me"
      - "I need to pay a friend back."
      - "can you wire some funds"
      - "new payment to a person please"
      - "Let's move some money to somebody."
      - "help me do one NEFT transfer"
      - "I'd like to get some cash over to someone's account."
      - "send money"
      - {text: "Send $50 to Maria.", parameters: {to: "Maria", amount: 50, reference: null}}
      - {text: "transfer two hundred pounds to owen reference deposit", parameters: {to: "owen", amount: 200, reference: "deposit"}}
      - {text: "I owe Priya 18.50, pay her back.", parameters: {to: "Priya", amount: 18.5, reference: null}}
      - {text: "Wire Jon Baptiste 1,000 with the note car repair.", parameters: {to: "Jon Baptiste", amount: 1000, reference: "car repair"}}
      - {text: "give grandma seventy five dollars from my account", parameters: {to: "grandma", amount: 75, reference: null}}
  card.freeze:
    description: Freeze a card so that it cannot be used.
    risk: write
    parameters:
      type: object
      properties:
        card: {type: string, enum: [debit, credit, prepaid]}
    examples:
      - "Freeze my card."
      - "I can't find my card, lock it."
      - "put a temporary block on the card"
      - "Someone's nicked my wallet, stop the card."
      - "suspend my card right now"
      - "Make sure nobody can use my card."
      - "kindly block my card for time being"
      - "pause card"
      - "My card has gone missing, please disable it."
      - "I left my card at the bar, put it on hold."
      - {text: "Lock my debit card.", parameters: {card: "debit"}}
      - {text: "freeze the credit card please", parameters: {card: "credit"}}
      - {text: "Put a hold on my prepaid card.", parameters: {card: "prepaid"}}
      - {text: "my credit card's lost block it", parameters: {card: "credit"}}
      - {text: "Switch off the debit card for now.", parameters: {card: "debit"}}
  card.unfreeze:
    description: Unfreeze a frozen card.
    risk: write
    parameters:
      type: object
      properties:
        card: {type: string, enum: [debit, credit, prepaid]}
    examples:
      - "Unfreeze my card."
      - "Found my card, unlock it."
      - "take the block off my card"
      - "I'd like to start using my frozen card again."
      - "lift the hold on the card"
      - "Reactivate the card I locked."
      - "kindly unblock my card"
      - "unpause card"
      - "The wallet turned up, so switch the card back on."
      - "undo the card freeze"
      - {text: "Unlock my debit card.", parameters: {card: "debit"}}
      - {text: "unfreeze the credit card please", parameters: {card: "credit"}}
      - {text: "Remove the lock from my prepaid card.", parameters: {card: "prepaid"}}
      - {text: "credit card was in my coat so unblock it", parameters: {card: "credit"}}
      - {text: "Turn my debit card back on.", parameters: {card: "debit"}}
  bill.pay:
    description: Pay a bill.
    risk: destructive
    parameters:
      type: object
      properties:
        biller: {type: string, description: The company or the kind of bill.}
        amount: {type: number, exclusiveMinimum: 0}
        autopay: {type: boolean, description: Whether to pay future bills automatically.}
      required: [biller]
    examples:
      - "Pay my bill."
      - "I need to settle a bill."
      - "take care of the bill that's due"
      - "bill payment please"
      - "Can you clear my outstanding bill?"
      - "let's get that overdue bill paid"
      - "I want to do the bill payment."
      - "The bill's come in, pay it."
      - "pay off the latest bill from my account"
      - "Help me pay one of my bills."
      - {text: "Pay the electricity bill.", parameters: {biller: "electricity", amount: null, autopay: null}}
      - {text: "pay verizon eighty dollars for this month's bill", parameters: {biller: "verizon", amount: 80, autopay: null}}
      - {text: "Put 120 towards my gas bill and turn on autopay.", parameters: {biller: "gas", amount: 120, autopay: true}}
      - {text: "Settle the water bill, just this once, no autopay.", parameters: {biller: "water", amount: null, autopay: false}}
      - {text: "pay my internet bill and keep paying it automatically", parameters: {biller: "internet", amount: null, autopay: true}}
  card.limit.set:
    description: Change a card's daily spending limit.
    risk: write
    parameters:
      type: object
      properties:
        amount: {type: number, exclusiveMinimum: 0}
        card: {type: string, enum: [debit, credit, prepaid]}
      required: [amount]
    examples:
      - "Change my card's spending limit."
      - "I want a different daily limit."
      - "raise the cap on my card"
      - "Lower how much I can spend in a day."
      - "set a spending limit"
      - "My daily card limit is too low, increase it."
      - "kindly revise my per day card limit"
      - "put a ceiling on my card spending"
      - "Adjust the maximum my card can spend."
      - "I keep overspending, so cap my card."
      - {text: "Set my daily limit to 500.", parameters: {amount: 500, card: null}}
      - {text: "cap the debit card at two hundred a day", parameters: {amount: 200, card: "debit"}}
      - {text: "Raise my credit card's daily spending limit to $3,000.", parameters: {amount: 3000, card: "credit"}}
      - {text: "limit the prepaid card to 40 pounds", parameters: {amount: 40, card: "prepaid"}}
      - {text: "Bring my card limit down to 150.", parameters: {amount: 150, card: null}}
  transaction.dispute:
    description: Dispute a charge.
    risk: write
    parameters:
      type: object
      properties:
        merchant: {type: string, description: The merchant.}
        amount: {type: number, exclusiveMinimum: 0}
    examples:
      - "I want to dispute a charge."
      - "That payment wasn't me, contest it."
      - "raise a chargeback"
      - "I've been charged twice and want it challenged."
      - "report a fraudulent transaction"
      - "There's a purchase I never made, open a case."
      - "kindly raise complaint for wrong debit"
      - "flag that charge as unauthorised"
      - "The goods never came, claim my money back."
      - "Start a dispute."
      - {text: "Dispute the $45 charge from Uber.", parameters: {merchant: "Uber", amount: 45}}
      - {text: "i never bought anything at zara contest that", parameters: {merchant: "zara", amount: null}}
      - {text: "Challenge the 19.99 that Netflix took.", parameters: {merchant: "Netflix", amount: 19.99}}
      - {text: "open a dispute for the three hundred dollar payment", parameters: {merchant: null, amount: 300}}
      - {text: "Hertz overcharged me, file a chargeback.", parameters: {merchant: "Hertz", amount: null}}
  statement.request:
    description: Request an account statement.
    risk: write
    parameters:
      type: object
      properties:
        period: {type: string, description: 'The period, as said.'}
        paper: {type: boolean, description: True for a printed copy and false for an electronic one.}
    examples:
      - "Send me my statement."
      - "I need a bank statement."
      - "get me an official account statement"
      - "Can I have a copy of my statement?"
      - "statement pdf please"
      - "My landlord wants a statement, order one."
      - "kindly issue account statement"
      - "download my monthly statement"
      - "Generate a statement for my records."
      - "I'd like to request a statement."
      - {text: "Get my statement for January.", parameters: {period: "January", paper: null}}
      - {text: "mail me a paper statement for last quarter", parameters: {period: "last quarter", paper: true}}
      - {text: "I need the 2023 statement, electronic only.", parameters: {period: "2023", paper: false}}
      - {text: "post me a printed statement", parameters: {period: null, paper: true}}
      - {text: "Send last month's statement as a PDF.", parameters: {period: "last month", paper: false}}
  atm.find:
    description: Find a cash machine.
    risk: read
    parameters:
      type: object
      properties:
        location: {type: string, description: The place.}
    examples:
      - "Where's the nearest ATM?"
      - "find a cash machine"
      - "I need to get cash out, where can I go?"
      - "any cashpoints around here"
      - "Locate an ATM for me."
      - "closest place to withdraw money"
      - "is there any ATM nearby"
      - "Show cash machines on a map."
      - "Point me to one of your ATMs."
      - "atm near me"
      - {text: "Find an ATM in Camden.", parameters: {location: "Camden"}}
      - {text: "cash machine near union station", parameters: {location: "union station"}}
      - {text: "Is there a cashpoint at the airport?", parameters: {location: "airport"}}
      - {text: "where can i withdraw cash in pune", parameters: {location: "pune"}}
      - {text: "List ATMs around Fifth Avenue.", parameters: {location: "Fifth Avenue"}}
