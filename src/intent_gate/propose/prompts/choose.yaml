listed: |-
  Name the one action that does what the user asks. If none does, answer none.
  {actions}

# For a catalog that is too large to list. The answer is held to the screen's best few.
unlisted: Name the one action that does what the user asks.
demonstrations:
  get us a table for four on sunday: table.book
  how much is left on my travel card: travel_card.balance
  I no longer want the magazine: subscription.cancel
