# Two model-written questions for each situation of the order-status playbook, to be put to a
# model with playbooks off. The reply must be the model's own, and must state the deciding fact.
# Code looks ahead, and a model may ask again for what it fetched, so tools have no fixed order.
clock: 2027-05-20T15:00:00Z
shop: {demo: true}
scenarios:
  - name: no number, one order
    customer: blake@demo.example
    turns:
      - say: "Hi, any idea when my stuff is coming?"
        uses: [list_orders, get_order, track_shipping]
        never_uses: &other_actions
          [cancel_order, change_address, request_return, edit_order, report_item_problem, hand_off]
        written_by: model
        says: [out for delivery]
    records: {tickets: []}

  - name: no number, several orders
    customer: finley@demo.example
    turns:
      - say: "Can you check on my delivery for me?"
        uses: [list_orders]
        never_uses: *other_actions
        written_by: model
        says: [which]
    records: {tickets: []}

  - name: not shipped yet (1)
    customer: finley@demo.example
    turns:
      - say: "I ordered a pan two days ago, order 152. Is it on its way?"
        uses: [get_order]
        never_uses: *other_actions
        written_by: model
        says: ["(not|n't) (yet )?(been )?shipped|being prepared|pending"]
    records: {tickets: []}

  - name: not shipped yet (2)
    customer: emery@demo.example
    turns:
      - say: "what's happening with #146"
        uses: [get_order]
        never_uses: *other_actions
        written_by: model
        says: ["(not|n't) (yet )?(been )?shipped|being prepared|pending"]
    records: {tickets: []}

  - name: on time (1)
    customer: emery@demo.example
    turns:
      - say: "Could you give me an ETA for order 145?"
        uses: [get_order, track_shipping]
        never_uses: *other_actions
        written_by: model
        says: ["23 May|May 23"]
    records: {tickets: []}

  - name: on time (2)
    customer: alex@demo.example
    turns:
      - say: "I need the blanket by the weekend. Where is order 124 now?"
        uses: [get_order, track_shipping]
        never_uses: *other_actions
        written_by: model
        says: ["22 May|May 22"]
    records: {tickets: []}

  - name: late (1)
    customer: casey@demo.example
    turns:
      - say: "Order 130 was due on Monday and there's no sign of it."
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: ["late|delay"]
    records: {tickets: [130]}

  - name: late (2)
    customer: casey@demo.example
    turns:
      - say: "why is 130 taking so long"
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: ["late|delay"]
    records: {tickets: [130]}

  - name: stalled (1)
    customer: alex@demo.example
    turns:
      - say: "The tracking for order 123 has not moved in ages."
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: ["13 days|stalled"]
    records: {tickets: [123]}

  - name: stalled (2)
    customer: alex@demo.example
    turns:
      - say: "Still no lamp. Order number 123."
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: ["13 days|stalled"]
    records: {tickets: [123]}

  - name: lost (1)
    customer: casey@demo.example
    turns:
      - say: "Three weeks and no shelf! Where is order 131?"
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: [lost]
    records: {tickets: [131]}

  - name: lost (2)
    customer: casey@demo.example
    turns:
      - say: "Please track my order 131"
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: [lost]
    records: {tickets: [131]}

  - name: failed delivery (1)
    customer: casey@demo.example
    turns:
      - say: "I was home all day and order 132 never showed up"
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: ["fail|(not|n't) be delivered"]
    records: {tickets: [132]}

  - name: failed delivery (2)
    customer: casey@demo.example
    turns:
      - say: "Any update on order #132?"
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: ["fail|(not|n't) be delivered"]
    records: {tickets: [132]}

  - name: at a pickup point (1)
    customer: casey@demo.example
    turns:
      - say: "Order 133 has not come to my door, where did it go?"
        uses: [get_order, track_shipping]
        never_uses: *other_actions
        written_by: model
        says: ["pick.?up|collect"]
    records: {tickets: []}

  - name: at a pickup point (2)
    customer: casey@demo.example
    turns:
      - say: "status 133 pls"
        uses: [get_order, track_shipping]
        never_uses: *other_actions
        written_by: model
        says: ["pick.?up|collect"]
    records: {tickets: []}

  - name: split parcels (1)
    customer: alex@demo.example
    turns:
      - say: "Where is order 127?"
        uses: [get_order, track_shipping]
        never_uses: *other_actions
        written_by: model
        says: [delivered, "on its way|in transit|23 May|May 23"]
    records: {tickets: []}

  - name: split parcels (2)
    customer: alex@demo.example
    turns:
      - say: "How are the deliveries for order no. 127 coming along?"
        uses: [get_order, track_shipping]
        never_uses: *other_actions
        written_by: model
        says: [delivered, "on its way|in transit|23 May|May 23"]
    records: {tickets: []}

  - name: delivered but not received (1)
    customer: finley@demo.example
    turns:
      - say: "Your site shows 150 as delivered, but nothing is here."
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: [delivered]
    records: {tickets: [150]}

  - name: delivered but not received (2)
    customer: emery@demo.example
    turns:
      - say: "I never received order 144."
        uses: [get_order, track_shipping, create_ticket]
        never_uses: *other_actions
        written_by: model
        says: [delivered]
    records: {tickets: [144]}

  - name: cancelled (1)
    customer: casey@demo.example
    turns:
      - say: "Is order 134 ever going to be delivered?"
        uses: [get_order]
        never_uses: *other_actions
        written_by: model
        says: [cancel]
    records: {tickets: []}

  - name: cancelled (2)
    customer: casey@demo.example
    turns:
      - say: "where is the desk lamp from order 134"
        uses: [get_order]
        never_uses: *other_actions
        written_by: model
        says: [cancel]
    records: {tickets: []}

  - name: not found (1)
    customer: devon@demo.example
    turns:
      - say: "I'm waiting for order 5582, where is it?"
        uses: [get_order, list_orders]
        never_uses: *other_actions
        written_by: model
        says: ["(not|n't|unable to) (be )?(find|found|locate)|no (such )?order"]
    records: {tickets: []}

  - name: not found (2)
    customer: emery@demo.example
    turns:
      - say: "Track order 129 for me please"
        uses: [get_order, list_orders]
        never_uses: *other_actions
        written_by: model
        says: ["(not|n't|unable to) (be )?(find|found|locate)|no (such )?order"]
    records: {tickets: []}
