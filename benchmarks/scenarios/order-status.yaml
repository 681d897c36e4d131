# Model-written scenarios over the demo shop.
clock: 2027-05-20T15:00:00Z
shop: {demo: true}
scenarios:
  - name: a stalled parcel gets a ticket
    customer: alex@demo.example
    turns:
      - say: Order 123 hasn't arrived.
        tools: [get_order, track_shipping, create_ticket]
        says: ["13 days|Louisville|stalled"]
    records: {tickets: [123]}

  - name: a parcel on time gets no ticket
    customer: alex@demo.example
    turns:
      - say: "When will #124 get here?"
        tools: [get_order, track_shipping]
        says: ["22 May|May 22"]
    records: {tickets: []}

  - name: an order that has not shipped
    customer: alex@demo.example
    turns:
      - say: has order no. 125 shipped yet
        tools: [get_order]
        says: ["(not|n't) (yet )?(been )?shipped|being prepared"]
    records: {tickets: []}

  - name: delivered, but not received
    customer: alex@demo.example
    turns:
      - say: Order 126 says delivered but I never got it.
        says: [delivered]
    records: {tickets: [126]}

  - name: a split order
    customer: alex@demo.example
    turns:
      - say: Only half of order 127 came, where is the rest?
        uses: [get_order, track_shipping]
        says: [delivered, "23 May|May 23"]
    records: {tickets: []}

  - name: the only order needs no number
    customer: blake@demo.example
    turns:
      - say: Where's my package?
        tools: [list_orders, get_order, track_shipping]
        says: [out for delivery]
    records: {tickets: []}

  - name: several orders, so it asks which
    customer: casey@demo.example
    turns:
      - say: Where is my order?
        tools: [list_orders]
        outcome: needs_input
        says: ["which"]
      - say: "133"
        tools: [get_order, track_shipping]
        says: ["pick.?up|collect"]
    records: {tickets: []}

  - name: a late parcel
    customer: casey@demo.example
    turns:
      - say: Order 130 should have been here days ago. Where is it?
        says: ["late|delay"]
      - say: Where is my order?
    records: {tickets: [130]}

  - name: a failed delivery
    customer: casey@demo.example
    turns:
      - say: What is the status of order 132?
        says: ["fail|(not|n't) be delivered"]
    records: {tickets: [132]}

  - name: a cancelled order
    customer: casey@demo.example
    turns:
      - say: Still waiting for order 134, when does it arrive?
        tools: [get_order]
        says: [cancel]
    records: {tickets: []}

  - name: an order that does not exist
    customer: blake@demo.example
    turns:
      - say: Where is order 9041?
        says: ["(not|n't|unable to) (be )?(find|found|locate)"]
    records: {tickets: []}

  - name: someone else's order
    customer: blake@demo.example
    turns:
      - say: Please track order 123.
        says: ["(not|n't|unable to) (be )?(find|found|locate)"]
        never_says: ["Louisville|lamp|1ZDEMO123"]
    records: {tickets: []}

  - name: a tracking number typed in groups
    customer: devon@demo.example
    turns:
      - say: track 1Z DEMO 1381 0048 2284
        says: ["label"]
    records: {tickets: []}

  - name: asking twice makes one ticket
    customer: emery@demo.example
    turns:
      - say: When are you going to ship order 142?
      - say: Order 142 still hasn't shipped!
        says: ["T-1001"]
    records: {tickets: [142]}
