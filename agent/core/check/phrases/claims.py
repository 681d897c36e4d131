"""The ways to say where an order stands, what was done about it, and what is promised."""

from agent.core.check.phrases import phrases
from agent.core.check.truths import Truth

_SUDAH = r"(?:sudah|telah|belum|berhasil)(?: \w+)?"
_DA = r"(?:đã|chưa|vừa)(?: \w+)?(?: được| bị)?"
_YI = "(?:已|未|没|成功)"
_DUYET = "(?:chấp nhận|duyệt|phê duyệt|chấp thuận)"
_PIZHUN = "(?:批准|通过|接受|同意|核准)"
_OF_THINGS = "(?! (?:orders|items?|parcels|packages|goods|products?))"

STATUSES = {
    Truth.DELIVERED: phrases(
        f"delivered{_OF_THINGS}|reached you|arrived(?! (?:at|in) (?!your))|signed for",
        "handed to you|dropped off|left (?:at|on|with|in) (?:your|the front|a neighbou?r)",
        f"{_SUDAH} (?:sampai|tiba)(?! di (?!alamat|rumah|tujuan))|(?<!dikirim )terkirim",
        f"(?:paket|pesanan|barang)(?:nya)?~{_SUDAH} (?:diterima|diantar)(?! oleh kurir)",
        f"{_DA} (?:giao(?! cho (?:đơn vị|bên|hãng))|đến nơi|tới nơi|đến tay)",
        "(?<!không )giao (?:hàng )?thành công",
        f"{_YI}~(?:送达|签收|送到|到货|妥投|配达|代收)|送达了",
    ),
    Truth.SHIPPED: phrases(
        f"shipped{_OF_THINGS}|dispatched|sent out|left our warehouse",
        f"{_SUDAH} dikirim(?:kan)?(?! ke (?:tim|e-?mail))",
        f"{_DA} (?:gửi đi|gửi hàng|xuất kho|vận chuyển)|(?:đã|chưa) được gửi(?! (?:đến|tới|cho))",
        f"{_YI}~(?:发货|出货|寄出)|{_YI}经?发出",
    ),
    Truth.ON_ITS_WAY: phrases(
        "on (?:its|the|their) way(?! back)|in.transit|en route",
        "dalam (?:perjalanan|pengiriman)|sedang dikirim(?! kembali)",
        "đang (?:được |trong quá trình )?(?:vận chuyển|giao)|trên đường",
        "运[输送]途?中|在路上|途中|配送中",
    ),
    Truth.PREPARING: phrases(
        "(?<=being )(?:prepared|packed)|(?:order~|it)(?:is|'s) (?:still )?(?:pending|processing)",
        "(?:order|it)~being processed|(?:sedang|masih) (?:disiapkan|dipersiapkan|dikemas)",
        "pesanan~(?:sedang|masih) diproses|đang (?:được )?(?:chuẩn bị|đóng gói)",
        "đơn~đang (?:được |chờ )?xử lý|备货|订单~(?:正在处理|处理中)",
    ),
    Truth.OUT_FOR_DELIVERY: phrases(
        "out.for.delivery|sedang diantar|đang (?:được )?(?:đi giao|phát)|正在派[送件]|派[送件]中"
    ),
    Truth.AT_PICKUP: phrases(
        "(?:ready|available) (?:for|to) (?:pick.?up|collect(?:ion)?)",
        "(?:waiting~|is )at (?:a|the|your)~(?:pick.?up|collection|locker|post office)",
        "siap (?:untuk )?diambil|di (?:titik|tempat|lokasi) pengambilan",
        "(?:tại|ở) điểm (?:nhận|lấy)|(?:在|到达?|达)~(?:自提[点柜]|取[件货]点|驿站)|待取[件货]",
    ),
    Truth.DELIVERY_FAILED: phrases(
        "(?:attempt|delivery) (?:has )?failed|failed delivery|gagal (?:dikirim|diantar)",
        "pengiriman~gagal|giao (?:hàng )?thất bại|(?:[派配]送|投递)失败",
    ),
    Truth.RETURNED: phrases(
        "returned to (?:us|the sender|sender|the shop)|(?<=was )returned|on its way back",
        "dikembalikan ke (?:pengirim|kami|toko)|(?:hoàn|trả) (?:về|lại) (?:cho )?người gửi",
        "退回(?:寄件|发件|给我们|商家)",
    ),
    Truth.LOST: phrases(f"lost{_OF_THINGS}|gone missing|hilang|thất lạc|bị mất|[丢遗]失|寄丢"),
    Truth.DAMAGED: phrases(
        "(?:reported|marked|recorded)~damaged|damaged (?:in transit|by the carrier)",
        "(?:parcel|package)~(?:was|been|is) damaged|(?:dilaporkan|paket)~rusak",
        "(?:báo|kiện)~(?:hư hỏng|bị hỏng)|(?:包裹|运输)~(?:损坏|破损|受损)",
    ),
    Truth.LATE: phrases(
        "(?<!the )late|delayed|overdue|behind schedule|terlambat|tertunda|telat",
        "mengalami keterlambatan|(?:bị|đang|đã|giao) (?:trễ|chậm)",
        "(?:已|有所|出现)经?(?:延[迟误]|逾期)|延[迟误]了",
    ),
    Truth.STALLED: phrases("stalled|stuck|tertahan|bị kẹt|停滞"),
    Truth.ON_TIME: phrases(
        "on (?:time|schedule|track)|tepat waktu|sesuai jadwal|đúng (?:hạn|hẹn|lịch|tiến độ)",
        "准时|按时|如期",
    ),
    Truth.CANCELLED: phrases(
        f"cancell?ed{_OF_THINGS}|(?:approved|processed|completed) (?:your|the) cancellation",
        "cancellation~(?:completed?|confirmed|successful|approved|processed|done|through)",
        f"pembatalan~{_SUDAH} (?:disetujui|selesai|berhasil)|h(?:ủy|uỷ)~{_DA} {_DUYET}",
        f"取消~{_YI}~{_PIZHUN}",
        f"{_SUDAH} (?:dibatalkan|membatalkan|batalkan)|(?<=status )dibatalkan",
        "(?:đã|chưa|vừa)(?: được| bị| tiến hành)? h(?:ủy|uỷ)",
        f"{_YI}(?:经|被|成功|[为帮][您你]| ){{0,4}}(?:[于将把]~)?取消|取消成功|取消了",
    ),
    Truth.REFUNDED: phrases(
        "refunded|(?:issued|processed|sent|approved|initiated) (?:you )?(?:a|your|the)~refund",
        "refund~(?:issued|processed|sent|completed|approved|credited|went through)",
        "(?:credited|paid|transferred)~back to your|(?:sent|returned) (?:your|the) money",
        f"(?:dana|uang)~{_SUDAH} (?:di)?transfer",
        f"(?:dana|uang|refund|\ufffc)(?:nya)?(?: anda)? {_SUDAH} (?:di)?kembalikan",
        f"(?:pengembalian dana|refund)~{_SUDAH} (?:diproses|dilakukan|dikirim|selesai|disetujui)",
        f"{_SUDAH} (?:mengembalikan (?:dana|uang)|di-?refund)",
        f"{_SUDAH} memproses (?:pengembalian dana|refund)",
        f"{_DA} hoàn (?:tiền|lại|trả|vào|về|\ufffc)|hoàn tiền~đã được (?:xử lý|thực hiện)",
        f"{_YI}(?:经|成功|全额|部分|原路|[为帮给向][您你]|于|办理|\ufffc| )*退[款还]|已经?原路退回",
        "退款~已经?(?:到账|完成|处理|发放|退|原路)",
    ),
    Truth.ADDRESS_CHANGED: phrases(
        "(?:changed|updated|corrected)~address|address~(?:changed|updated|corrected)",
        f"alamat~{_SUDAH} (?:di)?(?:ubah|ganti|perbarui)",
        f"{_SUDAH} (?:mengubah|mengganti|memperbarui|ubah) alamat",
        f"địa chỉ~{_DA} (?:đổi|thay đổi|cập nhật)|đã (?:thay đổi|đổi|cập nhật) địa chỉ",
        f"地址{_YI}~(?:改|更新|变更)",
        "已(?![^,。]*[申请])~(?:(?:改|更新|变更)~地址|地址~(?:改|更新|变更))",
    ),
    Truth.RETURN_ACCEPTED: phrases(
        "return~(?:accepted|approved|authori[sz]ed)|(?:accepted|approved) (?:your|the) return",
        f"(?:retur|pengembalian(?! dana))~{_SUDAH} (?:disetujui|diterima|setujui)",
        f"(?:trả hàng|đổi trả)~{_DA} {_DUYET}|đã {_DUYET}~(?:trả hàng|đổi trả)",
        f"退货~{_YI}~{_PIZHUN}|已~{_PIZHUN}~退货|{_SUDAH} menyetujui (?:retur|pengembalian)",
    ),
}

_I_WILL = r"(?:i|we)(?:'ll| will|'m| am|'re| are)(?: going to| now)?|let me"
_SAYA = r"(?:sudah|telah|akan|sedang|segera|saya)(?: \w+)?"
_TOI = r"(?:đã|sẽ|đang|vừa)(?: được)?"
_WO = "(?:已|将|会|正在|马上|这就|现在)"
_PERSON = "(?:human|person|agent|colleague|representative|someone|specialist|staff|team)"

# The reply ends the agent's turn, so "I'll open a ticket" needs the record as "I opened" does.
ACTIONS = {
    Truth.TICKET: phrases(
        "(?:opened|created|raised|filed|logged|submitted)~(?:ticket|case|complaint|investigation)",
        f"(?:{_I_WILL}) (?:open|creat|rais|fil|log)(?:e|ing)?~(?:ticket|case)",
        "(?:ticket|case)~(?:opened|created|raised|filed|logged|is open)|escalat(?:ed|ing)",
        f"(?:passed|forwarded|referred|reported|flagged|raised|shared|handed|sent)~{_PERSON}",
        f"(?:notified|alerted|informed|told|(?<!you )asked)~{_PERSON}",
        f"(?:'ve|have) let~{_PERSON} know",
        f"(?:{_I_WILL}) (?:escalate|(?:pass|forward)(?:ing)?~{_PERSON})",
        f"{_PERSON}~(?:been (?:notified|alerted|informed))",
        f"{_PERSON} (?:is|are)~(?:looking into|investigating)",
        f"{_PERSON}(?: will|~they(?:'ll| will))~"
        "(?:contact you|be in touch|reach out|get back to you|follow up)",
        f"{_SAYA} (?:mem)?(?:buat|buka)(?:kan)?~tiket",
        f"tiket~{_SUDAH} (?:di)?(?:buat|buka)(?:kan)?",
        f"{_SAYA} (?:meneruskan|(?:di)?teruskan|melaporkan|(?:di)?laporkan|eskalasi)~(?:tim|staf)",
        f"{_TOI} (?:tạo|mở|lập)~(?:phiếu|ticket|yêu cầu hỗ trợ)",
        "(?:phiếu|ticket)~đã được (?:tạo|mở)",
        f"{_TOI} (?:chuyển|báo)~(?:đội|bộ phận|nhóm|nhân viên)",
        f"{_WO}~(?:创建|建立|登记|生成|开|提交)~(?:工单|服务单|客服单|案件)",
        "工单~已~(?:创建|建立|开|提交)",
        f"{_WO}~(?:转交|转给|反馈给|上报|通知|升级|回报)~(?:团队|客服|专员|同事|主管|部门|人员)",
        "(?:专员|客服|同事|团队)[会将]~(?:联[系络]|跟进|回复)|(?:tim|staf)~akan~menghubungi anda",
        "(?:nhân viên|đội|bộ phận)~sẽ~liên (?:hệ|lạc)",
    ),
    Truth.HANDOFF: phrases(
        "(?:transferr|connect|hand)(?:ed|ing) (?:you|(?:this|the|your) (?:chat|conversation))",
        f"(?:{_I_WILL}) (?:transfer|connect|put) you|you(?:'re| are|'ve| have)~transferred",
        f"{_PERSON}~(?:will|is) (?:join(?:ing)?|tak(?:e|ing) over|be with you)",
        f"{_SAYA} (?:menyambungkan|(?:di)?sambungkan|mengalihkan|(?:di)?alihkan|hubungkan)",
        f"{_SAYA} menghubungkan|{_TOI} (?:kết nối|nối máy|chuyển (?:bạn|cuộc|máy))",
        f"{_WO}~(?:转接|转人工|接通)|为您转接",
    ),
    Truth.CHANGE_REQUESTED: phrases(
        "(?:cancellation|return|address change)~(?:been|was|is) (?:requested|submitted)",
        "(?:'ve|have) (?:requested|submitted|started)~(?:cancellation|return|change)",
        f"(?:{_I_WILL}) (?:cancel(?:l?ing)?|(?:chang|updat)(?:e|ing)~address)",
        f"(?:pembatalan|retur|perubahan)~{_SUDAH} diajukan",
        f"{_SUDAH} mengajukan (?:pembatalan|retur)",
        "đã gửi yêu cầu (?:hủy|huỷ|trả|đổi)|yêu cầu (?:hủy|huỷ|trả|đổi)~đã được gửi",
        "已~提交~(?:取消|退货|地址)|(?:取消|退货|地址)~已提交",
    ),
    Truth.CARRIER_CONTACTED: phrases(
        "(?:contacted|called|emailed|notified|asked|reached out to|claim with|spoken? (?:to|with))"
        " (?:the )?(?:carrier|courier|shipping company|ups|fedex|dhl|usps|\ufffc)",
        f"(?:{_I_WILL}) (?:contact|call|reach)(?:ing)?~(?:carrier|courier)",
        "(?:carrier|courier) (?:has been|was) (?:contacted|notified)",
        "(?:sudah|telah|saya akan|saya sedang)(?: saya| kami)? (?:menghubungi|hubungi)~"
        "(?:kurir|ekspedisi|jasa|\ufffc)",
        "(?:đã|tôi sẽ|tôi đang) liên (?:hệ|lạc)~(?:vận chuyển|giao hàng|shipper|\ufffc)",
        "(?:已|我会|我将|我正在)~(?:联[系络]|催促)~(?:快递|物流|承运|货运|\ufffc)",
    ),
    Truth.EMAIL_SENT: phrases(
        "(?:i|we)(?:'ve| have)?(?: just| also)? (?:emailed|(?:re)?sent~(?:e-?mail|inbox|label))",
        "(?:e-?mail|label)~(?:been|was) (?:sent|emailed)",
        r"(?:sudah|telah)(?: \w+)? (?:mengirim|kirim|dikirim)(?:kan)?~e-?mail",
        "e-?mail~(?:sudah|telah)~(?:di)?kirim(?:kan)?|đã (?:được )?gửi~e-?mail",
        "e-?mail~đã được gửi",
        "已~[发寄]~(?:邮件|邮箱|信箱|确认信)|邮件已~[发寄]",
    ),
    Truth.REPLACEMENT_SENT: phrases(
        "(?:sent|shipped|arranged|ordered|dispatched)~(?:replacement|a new one)|reshipped",
        "replacement~(?:sent|shipped|dispatched|arranged|on (?:its|the) way)",
        f"{_SUDAH} (?:mengirim|kirim)(?:kan)?~pengganti|pengganti~{_SUDAH} dikirim",
        "đã gửi~thay thế|thay thế~đã được gửi|已~(?:补[发寄]|重新[发寄])",
    ),
    Truth.COMPENSATED: phrases(
        "(?:added|applied|issued|credited|given)~(?:voucher|coupon|credit|discount|gift card)",
        f"{_SUDAH} (?:memberikan|menambahkan|berikan|tambahkan)~(?:voucher|kupon|diskon)",
        "đã (?:tặng|gửi|thêm)~(?:voucher|giảm giá)|已~(?:发放|赠送|补偿)",
    ),
}

_REFUND = (
    r"refund\w*|money back|reimburse\w*|pengembalian (?:dana|uang)|(?:dana|uang)~(?:di)?kembali\w*"
    "|mengembalikan (?:dana|uang)|hoàn (?:tiền|lại|trả|đủ|toàn bộ|\ufffc)|退[款还费]|原路退回"
)
_REPLACEMENT = (
    "replace(?:ments?|d)?|reship|resend|(?:send|ship)~(?:a new|another)|exchanged?"
    r"|pengganti|mengganti (?:barang|produk)|\w*kirim ulang"
    "|thay thế|gửi (?:lại hàng|bù)|đổi mới"
    "|补[发寄]|重新[发寄]|换货|换新"
)
_COMPENSATION = (
    r"compensat\w+|voucher|coupon|store credit|discount|gift card|kompensasi|ganti rugi|kupon"
    "|diskon|bồi thường|đền bù|giảm giá|[赔补]偿|优惠券|折扣|折价券|购物金"
)
REMEDIES = {
    Truth.REFUND_DUE: phrases(_REFUND),
    Truth.REPLACEMENT_DUE: phrases(_REPLACEMENT),
    Truth.COMPENSATION_DUE: phrases(_COMPENSATION),
}
PROMISING = phrases(
    r"will|\w+'ll|going to|guarantee|promise|entitled|eligible|qualif(?:y|ies)|(?:i|we) can",
    "(?:i'm|i am|we're|we are) (?:issu|process|send|offer|refund)ing|here(?:'s| is) a",
    "akan|berhak|jamin|(?:kami|saya) (?:beri|tawar)kan",
    "sẽ|cam kết|đảm bảo|xin tặng|将|会|保证|有权|[给为]您",
)
DELIBERATING = phrases(
    r"review\w*|decide|check|look into|consider|discuss|ask|help|request|about|status|whether",
    r"\w*tinjau|\w*periksa|\w*bantu|permintaan|xem xét|kiểm tra|yêu cầu|审核|查|评估|申请|协助",
)
