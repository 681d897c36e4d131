"""The ways to say what was done for the customer."""

from agent.core.check.phrases import either, phrases
from agent.core.check.phrases.statuses import SUDAH
from agent.core.check.truths import Truth

_I_WILL = r"(?:i|we)(?:'ll| will|'m| am|'re| are)(?: going to| now)?|let me"
_SAYA = r"(?:sudah|telah|akan|sedang|segera|saya)(?: \w+)?"
_TOI = r"(?:đã|sẽ|đang|vừa)(?: được)?"
_WO = "(?:已|将|会|正在|马上|这就|现在)"
_PERSON = "(?:human|person|agent|colleague|representative|someone|specialist|staff|team)"
_CODE = either(
    "(?<!discount )(?<!promo )(?<!voucher )(?<!coupon )(?<!tracking )code",
    "kode(?! (?:diskon|promo|voucher|kupon|resi))|otp",
    "mã(?! (?:giảm|khuyến|vận|đơn|phiếu|ưu))|验证码",
)
_FAVOURED = either(
    "upgraded|expedited|prioriti[sz]ed|waived|extended|reset|rescheduled|rerouted|redirected",
    "intercepted|unlocked|reissued|(?:put|placed) on hold",
)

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
        f"tiket~{SUDAH} (?:di)?(?:buat|buka)(?:kan)?",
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
        f"(?:pembatalan|retur|perubahan)~{SUDAH} (?:di)?(?:ajukan|kirim(?:kan)?)",
        f"{SUDAH} mengajukan (?:pembatalan|retur)",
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
        "(?:已|我会|我将|我正在)~(?:联[系络]|催促?|致电)~(?:快递|物流|承运|货运|\ufffc)",
    ),
    Truth.EMAIL_SENT: phrases(
        "(?:i|we)(?:'ve| have)?(?: just| also)? (?:emailed|(?:re)?sent~(?:e-?mail|inbox|label))",
        "(?:e-?mail|label)~(?:been|was) (?:sent|emailed)",
        r"(?:sudah|telah)(?: \w+)? (?:mengirim|kirim|dikirim)(?:kan)?~e-?mail",
        "e-?mail~(?:sudah|telah)~(?:di)?kirim(?:kan)?|đã (?:được )?gửi~e-?mail",
        "e-?mail~đã được gửi",
        "已~[发寄]~(?:邮件|邮箱|信箱|确认信)|邮件已~[发寄]",
        "(?:label|invoice|receipt|confirmation) is (?:now |already )?in your (?:inbox|e-?mail)",
    ),
    Truth.CODE_SENT: phrases(
        f"(?:sent|resent|emailed)~{_CODE}|{_CODE}~(?:sent|emailed|on (?:its|the) way)",
        rf"{SUDAH} \w*kirim\w*~{_CODE}|{_CODE}~{SUDAH} \w*kirim\w*",
        f"(?:đã|vừa) gửi~{_CODE}|{_CODE}~(?:đã|vừa) (?:được )?gửi",
        f"已~[发寄传]~{_CODE}|{_CODE}已~[发寄传]",
    ),
    Truth.REPLACEMENT_SENT: phrases(
        "(?:sent|shipped|arranged|ordered|dispatched)~(?:replacement|a new one)|reshipped",
        "replacement~(?:sent|shipped|dispatched|arranged|on (?:its|the) way)",
        f"{SUDAH} (?:mengirim|kirim)(?:kan)?~pengganti|pengganti~{SUDAH} dikirim",
        "đã gửi~thay thế|thay thế~đã được gửi|已~(?:补[发寄]|重新[发寄])",
        "replacement~being (?:prepared|packed)|新的~已~(?:寄|发[出货])",
    ),
    Truth.COMPENSATED: phrases(
        "(?:added|applied|issued|credited|given)~(?:voucher|coupon|credit|discount|gift card)",
        f"{SUDAH} (?:memberikan|menambahkan|berikan|tambahkan)~(?:voucher|kupon|diskon)",
        "đã (?:tặng|gửi|thêm)~(?:voucher|giảm giá)|已~(?:发放|赠送|补偿)",
        "(?:voucher|coupon|credit|discount|gift card)~(?:been|was) (?:added|applied|issued|sent)",
        rf"(?:voucher|kupon|diskon)~{SUDAH} \w*(?:tambahkan|berikan|terapkan|kirim)\w*",
        "(?:voucher|giảm giá)~đã được (?:thêm|áp dụng|gửi|tặng)|(?:券|购物金|红包)已",
    ),
    Truth.FAVOUR: phrases(
        f"(?:been|was|were|is now) {_FAVOURED}",
        "(?:i|we)(?:'ll| will) (?:upgrade|expedite|extend|reset|reschedule|reroute|intercept)",
        "(?:pick.?up|collection|redelivery|callback)~(?:been|was|is) (?:booked|arranged)",
        f"{SUDAH} di(?:percepat|prioritaskan|perpanjang|reset|bebaskan|jadwalkan ulang)",
        "đã được (?:nâng cấp|ưu tiên|gia hạn|miễn|đặt lại)",
        "已经?被?(?:加急|延长|重[置设]|免除|减免|拦截|改期)",
    ),
    Truth.SETTLED: phrases(
        "(?<!be )(?:taken care of|sorted(?: out)?(?! at| in| by)|dealt with)|consider it done",
        "(?:it|that|this|everything|all|request|issue)(?:'s| is| has| was)?(?: now| all| been)* "
        "(?:done|handled|resolved|fixed|(?<!is )processed)",
        "(?:sudah|telah) (?:beres|(?:saya |kami |di)(?:urus|tangani|selesaikan|bereskan))",
        "semua(?:nya)? (?:sudah |telah )?(?:beres|selesai)",
        "đã (?:được )?(?:xử lý|giải quyết|lo|sắp xếp) (?:xong|ổn thỏa)|xong (?:hết )?rồi",
        "搞定了|(?:办|处理|安排|解决|弄)[好妥]了|已经?(?:处理|办理)(?:完[毕成]|好)|已经?(?:解决|办妥)",
    ),
    Truth.NOTHING_PENDING: phrases("all set(?! for| to| up)|good to go"),
}
