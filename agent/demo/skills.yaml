# The demo's action and procedure. ADDRESS is replaced with the demo's own.
actions:
  - name: book_assembly
    title: Book an assembly visit (demo)
    description: Books a free visit from someone who puts delivered furniture together.
    inputs:
      day:
        label: Day of the visit
        choices: [Monday, Tuesday, Wednesday, Thursday, Friday]
    confirm: Book a free assembly visit for order {order.number} on {day}?
    request:
      method: POST
      url: ADDRESS
      json: {email: "{customer.email}", order: "{order.number}", day: "{day}"}
    show: [booking, arrives]
procedures:
  - name: assembly_help
    title: Help with assembly (demo)
    when: A customer cannot put a piece of furniture together, or needs help to assemble it.
    steps:
      - Offer a free visit, and book it with book_assembly for the day that they choose.
      - Once they have answered, hand over to the team, who will send them the instructions.
