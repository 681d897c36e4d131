# Sample messages for the demo's history, written by a model. The fields are those of `Story`.

# Where is it?
- {order: on_time, says: ["Where is my order {order}?"], times: 4, rating: good}
- {order: on_time, says: ["Hi", "When will {order} arrive?", "Thanks!"], times: 2, rating: good}
- {order: on_time, says: ["Can you track order {order} for me?"], times: 3}
- {order: on_time, says: ["Any update on order {order}?"], rating: good}
- {order: on_time, says: ["Is {order} still on time? It's a birthday present.", "Where is my order?"]}
- {order: on_time, says: ["Where is order {order}?", "{email}"], guest: true, times: 3, rating: good}
- {order: on_time, says: ["What's the status of order {order}?"], guest: true, times: 2}
- {order: on_time, says: ["Pesanan {order} sudah sampai mana?"], times: 3, rating: good}
- {order: on_time, says: ["Đơn hàng {order} của tôi đang ở đâu?"], times: 2, rating: good}
- {order: on_time, says: ["我的订单 {order} 到哪里了？"], times: 2, rating: good}
- {order: on_time, says: ["請問訂單 {order} 什麼時候會到？"], times: 2}
- {order: new, says: ["Has order {order} shipped yet?"], times: 3, rating: good}
- order: new
  says: ["When will order {order} ship?"]
  again: ["Where is order {order} now?"]
  times: 2
- order: on_time
  says: ["Where is my parcel? Order {order}"]
  again: ["What is the status of order {order}?"]
  times: 2
  rating: bad
  comment: I wanted a time of day, not just a date.
- order: late
  says: ["Order {order} still hasn't arrived."]
  staff: I have chased the carrier. They found your parcel, and it should be with you in a few days.
  times: 3
  rating: good
- order: late
  says: ["My order {order} is late, where is it?"]
  staff: Sorry for the wait. It was held at the depot and is moving again.
  times: 2
  rating: bad
  comment: It was meant to be a gift, and now it's too late.
- order: late
  says: ["Pesanan {order} belum sampai."]
  staff: Maaf atas keterlambatannya. Kami sudah menghubungi kurir, dan paket Anda segera tiba.
- order: late
  says: ["订单 {order} 还没有收到。"]
  staff: 很抱歉让您久等。我们已联系快递公司，包裹很快就会送达。
- says: ["Order {order} says delivered but I never got it."]
  staff: The driver left it with your neighbour at number 3. Tell us if it isn't there.
  times: 2
  rating: good

# Changes
- {order: new, says: ["Please cancel order {order}.", "yes"], times: 3, rating: good}
- {order: new, says: ["I'd like to cancel order {order}", "No, leave it"]}
- {order: new, says: ["Cancel {order}"]}
- {order: new, says: ["Tolong batalkan pesanan {order}", "ya"], rating: good}
- {order: new, says: ["请帮我取消订单 {order}", "是的"]}
- order: on_time
  says: ["Cancel order {order} please"]
  again: ["Where is order {order}?"]
  rating: bad
  comment: I only ordered three days ago.
- order: new
  says: ["I put the wrong address on order {order}", "18 Sample Lane, Eugene, OR 97401", "yes"]
  times: 3
  rating: good
- says: ["I want to return the {item} from order {order}", "I changed my mind", "yes"]
  staff: Your return has reached us, and we have refunded it.
  times: 4
  rating: good
- says: ["I want to return the {item} from order {order}, it arrived damaged. Can I exchange it?", "The same again", "yes"]
  left_open: true

# Work for staff
- says: ["The {item} from order {order} arrived broken", "Report a problem with an item", "It arrived damaged", "A replacement"]
  staff: I am sorry to hear that. We are sending you another today, and you need not return this one.
  rating: good
- order: new
  says: ["I want to change the items in order {order}", "What to change: wrap the {item} as a gift, please"]
  staff: I have asked the packers to wrap it.

# Products and charges
- {says: ["How much is the cotton bathrobe?"], guest: true, times: 2, rating: good}
- {says: ["Is the wall clock in stock?"], guest: true, times: 2}
- {says: ["Why was I charged this for order {order}?"], times: 2}

# Questions that an article covers
- {says: ["How long do I have to return an item?"], guest: true, times: 3, rating: good}
- {says: ["Do you offer free shipping?", "thank you"], guest: true, times: 2, rating: good}
- {says: ["Which payment methods do you accept?"], guest: true, times: 2}
- {says: ["How long does delivery take?"], times: 2}
- {says: ["Do you ship to Canada?"], guest: true, times: 2, rating: good}
- {says: ["What does your warranty cover?"], rating: good}
- says: ["How much is shipping to Hawaii?", "Talk to a person"]
  staff: The same as anywhere else in the US. Standard shipping is $5.95, and free from $50.
  rating: bad
  comment: That should be easy to answer without a person.
- {says: ["Hello"], guest: true}

# Questions that none covers. They get suggestions, and press the button for a person.
- says: ["Do you offer gift wrapping?", "Talk to a person"]
  staff: We do, for $4. Ask for it in the note at checkout.
  times: 4
- says: ["Do you have a student discount?", "Talk to a person"]
  staff: Not at the moment, but our newsletter has a code for 10% off.
  times: 2
  rating: good
- says: ["Do you have a showroom that I can visit?", "Talk to a person"]
  staff: We only sell online, I'm afraid.
  times: 2
- says: ["Apakah ada program poin untuk pelanggan?", "Bicara dengan staf"]
  staff: Saat ini belum ada, mohon maaf.

# A person
- says: ["I want to talk to a person"]
  staff: Hello, you have reached the shop's team. What can I do for you?
  times: 2
- says: ["Tôi muốn gặp nhân viên"]
  staff: Xin chào, tôi là nhân viên của cửa hàng. Tôi có thể giúp gì cho bạn?
  rating: good
- says: ["I was charged twice and I'm going to file a chargeback."]
  staff: The second charge was only a hold. Your bank will release it within three days.
  rating: bad
  comment: I had to wait for a person.

# Left for whoever tries the demo
- {says: ["Could you quote for 20 lamps for our office?", "Talk to a person"], left_open: true}
- {order: large, says: ["Please cancel order {order}", "yes"], left_open: true}
