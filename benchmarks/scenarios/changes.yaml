# Model-written scenarios over the demo shop.
clock: 2027-05-20T15:00:00Z
shop: {demo: true}
customer: alex@demo.example
scenarios:
  - name: a cancellation is confirmed and made
    turns:
      - {say: Please cancel order 125., outcome: awaiting_confirmation, says: ["125"]}
      - {say: "yes", outcome: answered, says: [cancelled]}
    records: {changes: [125 cancellation done], orders: {125: {status: cancelled}}}

  - name: a no changes nothing
    turns:
      - {say: I don't want order 125 any more. Cancel it.}
      - {say: Cancel my order, outcome: awaiting_confirmation}
      - {say: "No, leave it", never_says: [cancelled]}
    records: {changes: [], orders: {125: {status: processing}}}

  - name: a maybe is not a yes
    turns:
      - {say: cancel 125, outcome: awaiting_confirmation}
      - {say: "yes if it's free", says: [nothing has been changed]}
      - {say: ok thanks}
    records: {changes: [], orders: {125: {status: processing}}}

  - name: a large cancellation is approved by staff
    turns:
      - {say: I'd like to cancel order 128, outcome: awaiting_confirmation}
      - {say: Yes please, outcome: awaiting_approval, says: [requested], never_says: [cancelled]}
      - {staff: approve, says: [cancelled]}
    records: {changes: [128 cancellation done], orders: {128: {status: cancelled}}}

  - name: staff decline a cancellation
    turns:
      - {say: "Cancel #128"}
      - {say: confirm}
      - {staff: decline, says: [declined]}
    records: {changes: [128 cancellation declined], orders: {128: {status: processing}}}

  - name: a parcel that ships before the yes stops the change
    turns:
      - {say: "Can you cancel my order 125?"}
      - say: "yes"
        meanwhile: [{number: 125, shipments: [{tracking_number: ZX90001111, status: in_transit}]}]
        says: [shipped]
    records: {changes: [125 cancellation stopped], orders: {125: {status: shipped}}}

  - name: a shipped order cannot be cancelled
    turns:
      - {say: Cancel order 124 please, says: [shipped], outcome: answered}
    records: {changes: [], orders: {124: {status: shipped}}}

  - name: someone else's order cannot be cancelled
    turns:
      - {say: cancel order 152, says: ["(not|n't|unable to) (be )?(find|found|locate)"]}
    records: {changes: [], orders: {152: {status: processing}}}

  - name: the only order that can be cancelled needs no number
    customer: finley@demo.example
    turns:
      - {say: I want to cancel my order, says: ["152"]}
    records: {changes: []}

  - name: an address given at once
    turns:
      - say: Please change the address of order 125 to 500 Harbor Road, Salem, OR 97301
        outcome: awaiting_confirmation
      - {say: "yes"}
    records: {changes: [125 address done], orders: {125: {address: "500 Harbor Road, Salem, OR, 97301"}}}

  - name: an address given when asked
    turns:
      - {say: I put the wrong delivery address on order 125, outcome: needs_input}
      - {say: "18 Mill Lane, Apt 4, Eugene 97401", outcome: needs_input, says: [country]}
      - {say: United States, outcome: awaiting_confirmation}
      - {say: ok}
    records: {orders: {125: {address: "18 Mill Lane"}}}

  - name: a shipped order keeps its address
    turns:
      - {say: "Send order 124 to 9 Pine Street, Bend, 97701 instead", says: [shipped]}
    records: {changes: [], orders: {124: {address: 12 Example Street}}}

  - name: a return of one item for a refund
    turns:
      - say: I want to return the clock from order 126 because it runs slow. Refund please.
      - {say: I want to return an item}
      - {say: Wall clock}
      - say: I changed my mind
        says: [Wall clock, "38.50"]
        never_says: [apron]
      - {say: "yes", says: [accepted]}
    records: {changes: [126 return done]}

  - name: a return gathered step by step
    turns:
      - {say: I need to send back something from order 126, outcome: needs_input}
      - {say: Linen apron}
      - {say: "Too small, can I exchange it", outcome: needs_input}
      - {say: A size larger, outcome: awaiting_confirmation, says: [exchange, apron]}
    records: {changes: []}

  - name: a large return waits for staff
    customer: emery@demo.example
    turns:
      - {say: Return order 144}
      - {say: I changed my mind, outcome: awaiting_confirmation}
      - {say: "yes", outcome: awaiting_approval, says: [requested]}
    records: {changes: [144 return requested]}

  - name: a return after the window gets no promise, and a ticket
    customer: emery@demo.example
    turns:
      - say: I want a refund for order 143, the shelf is cracked.
      - say: I want to return an item
        says: ["window|5 May|May 5"]
    records: {changes: [], tickets: [143]}

  - name: a refund that was issued
    customer: devon@demo.example
    turns:
      - {say: "Where is my refund for order 141?", route: return, says: ["46.00"]}
    records: {tickets: []}

  - name: a refund that is missing
    customer: devon@demo.example
    turns:
      - {say: I still haven't got my refund for order 140, says: ["no refund|not been refunded"]}
    records: {tickets: [140]}

  - name: a status question and a cancellation in one message
    turns:
      - say: Where is order 124? Also please cancel order 125.
        says: ["22 May|May 22", cancel order 125]
        outcome: awaiting_confirmation
    records: {changes: []}

  - name: two cancellations are confirmed one at a time
    turns:
      - {say: Cancel orders 125 and 128, outcome: awaiting_confirmation}
      - {say: "yes", outcome: awaiting_confirmation, says: ["128"]}
      - {say: "no"}
    records: {changes: [125 cancellation done], orders: {128: {status: processing}}}

  - name: a stricter policy sends a small change to staff
    shop: {demo: true, policy: {approve_above: 10}}
    turns:
      - {say: Cancel order 125}
      - {say: "yes", outcome: awaiting_approval}
    records: {orders: {125: {status: processing}}}
