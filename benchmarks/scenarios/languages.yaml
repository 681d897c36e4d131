# Model-written scenarios over the demo shop.
clock: 2027-05-20T15:00:00Z
shop: {demo: true}
customer: alex@demo.example
scenarios:
  - name: Indonesian, a stalled parcel
    turns:
      - {say: Order 123 belum sampai., says: ["13 hari"]}
    records: {tickets: [123]}

  - name: Indonesian, a cancellation
    turns:
      - {say: Tolong batalkan pesanan 125, outcome: awaiting_confirmation}
      - {say: ya, says: [dibatalkan]}
    records: {orders: {125: {status: cancelled}}}

  - name: Vietnamese, not shipped yet
    turns:
      - {say: "Đơn hàng 125 của tôi đang ở đâu?", says: [chưa]}
    records: {tickets: []}

  - name: Vietnamese, a person
    turns:
      - {say: Tôi muốn gặp nhân viên, outcome: handed_off, says: [nhân viên]}

  - name: Simplified Chinese, a cancellation
    turns:
      - {say: 请帮我取消订单125, outcome: awaiting_confirmation}
      - {say: 是的, says: [订单.*取消]}
    records: {orders: {125: {status: cancelled}}}

  - name: Traditional Chinese, on time
    turns:
      - {say: 請問訂單124什麼時候會到？, says: [5月22日]}
    records: {tickets: []}
