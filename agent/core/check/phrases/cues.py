"""Words that say how a sentence is meant, and which field a figure in it stands for."""

import re
from enum import Enum

from agent.core.check.phrases import either, phrases

CONJUNCTION = phrases(
    "and|but|while|whereas|because|so|since(?= (?:it|you|the order|order))|although|though|however",
    "which|as(?= it)|dan|tetapi|tapi|namun|sedangkan|sementara|karena|sehingga|jadi",
    "và|nhưng|còn(?= đơn| kiện)|vì|nên|tuy nhiên",
    "但是?|而且?|并且?(?![未没不非无])|因为|所以|因此|不过|且",
)
LISTING = re.compile(r"(?:[\s,、&#]|and|dan|và|和|与|及|orders?|pesanan|đơn hàng|đơn|订单)*")
NEGATION = phrases(
    r"not(?! only)|\w+n't(?! worry)|cannot|never|no(?! worr| problem|\.| \ufffc)|nor|neither|none",
    "nothing|yet to|belum|tidak(?! perlu)|bukan|tak|chưa|không(?! cần| may)|chẳng",
    "未|没|无法|不(?!好意思|过|用|必|幸|便|久)",
)
CONDITION = phrases(
    "if|once|when(?! (?:i|we) (?:last )?(?:checked|looked))|whenever|until|unless|whether",
    "as soon as|in case|before|upon",
    "after(?= (?:it|you|we|the|your|they|our) )|jika|kalau|apabila|bila|setelah|begitu|sebelum",
    "apakah|ketika|saat(?! ini)|nếu|khi|liệu|trường hợp",
    "如果|如(?!期|下)|若|一旦|是否|假如|等到|只要|确认后|[准过到]后|的话",
)
CONDITION_AFTER = re.compile(r"[^,.。]{0,4}?(?:[后前时]|的话)(?:\W|$|[我您你会将即才可])")
INVITING = phrases("reply|say yes|confirm|let me know|balas|konfirmasi|xác nhận|回复|确认")
POSSIBILITY = phrases(
    "can|can't|cannot|could|couldn't|may|might|would|unable|able to|possibly|want|like (?:me )?to",
    "please|need to|dapat|bisa|mungkin|ingin|mau|silakan|boleh|có thể|không thể|muốn|vui lòng",
    "可以|可能|可(?!惜)|能|无法|也许|需要|想|建议|(?<!申)请",
)
FUTURE = phrases(
    r"will|\w+'ll|won't|shall|should|going to|expected|estimated|scheduled|due(?! to (?!be|arr))",
    "akan|segera|diperkirakan|perkiraan|estimasi|dijadwalkan",
    "seharusnya|sẽ|dự kiến|lẽ ra|đáng lẽ|sắp",
    "(?<!已)(?<!已经)(?<!您)将|会|预计|预定|应该?|尽快",
)
PENDING = phrases("to be|being|waiting|awaiting|menunggu|untuk(?= di)|siap|chờ|等待|准备")
PROMISING_AFTER = re.compile(either("~(?:will be|is on (?:its|the) way|akan|sẽ được|将|会)"))
VOUCHING = phrases(
    "you (?:asked about|mentioned)(?= (?:has|was|is) )",
    "(?:i|we) can (?:confirm|see|tell you)|(?:would|'d) like to (?:confirm|inform|let)",
    "(?:you'll|will) be (?:happy|glad|pleased) to (?:know|hear)",
    "please (?:note|be)|(?:dapat|bisa) (?:saya )?konfirmasi|có thể xác nhận|可以确认|请放心",
)
CONTRAST = phrases("but|tetapi|tapi|namun|nhưng|但")
A_SENTENCE = phrases("your|order|parcel|was|been|will|is|anda|sudah|telah|akan|đã|sẽ|您|已|将|订单")
TICKET = phrases("ticket|case|tiket|phiếu|工单")
ASKING = re.compile(
    r"\W*(?:do|did|does|is|are|was|has|have|can|could|would|shall|should|which|what|apakah|请问)\b"
)
APOLOGY = phrases("sorry|apologi[sz]e|maaf|tiếc|xin lỗi|抱歉|遗憾")
SYMPATHY = phrases("sorry|understand|you|maaf|anda belum|tiếc|xin lỗi|bạn chưa|抱歉|遗憾|您")
IN_GENERAL = phrases(
    "usually|(?<!moving )(?<!along )(?<!progressing )normally|typically|generally|policy",
    "(?<!your )(?<!both )(?<!the )(?<!two )(?:orders|items|parcels|packages|refunds|returns)",
    "biasanya|umumnya|kebijakan|(?:pesanan|barang) yang|(?<!bình )thường|chính sách|通常|一般|政策",
)
THIS_ORDER = phrases(
    r"your (?:\w+ )?(?:order|parcel|package|refund|total)|the (?:total|parcel|package)",
    "it(?='s| is| was| will| should| has)|(?:pesanan|paket|dana) ?(?:anda|kamu|mu|nya)",
    "(?:hàng|đơn) của (?:bạn|anh|chị|quý khách)|[您你]的(?:订单|包裹|退款)",
)
A_PART = phrases(
    "parcels?|packages?|shipment|one|first|second|other|part|partly|partially|half|rest",
    "paket|sebagian|kiện|gói|một phần|包裹|部分|一件|一个",
)

REMAINDER = phrases(
    "remaining|remainder|the rest|difference|(?:sisa|selisih|kekurangan)(?:nya)?",
    "còn (?:lại|thiếu)|chênh lệch|剩[下余]|其余|差[额价]",
)
THE_OTHER = phrases(
    "the (?:other|remaining|rest)|(?:paket )?(?:satunya|lainnya|sisanya)|còn lại|kiện kia",
    "另一|另外一|剩[下余]的",
)
EVERY = phrases("both|all (?:of|your|the|three)|semua|kedua(?= paket| pesanan)|cả|全部|都|均")

THEIR_WORDS = phrases(
    r"(?<!as )you(?:'ve| have)? (?:mention\w*|said|say|wrote|gave|given|provided|entered|quoted)",
    r"sorry to hear|you (?:asked|told|reported|typed|meant?|refer\w*|expected)",
    r"anda (?:\w*sebut\w*|bilang|berikan|tulis|maksud|\w*katakan|masukkan)",
    "(?:bạn|anh|chị|khách) (?:có |đã )?(?:nói|nhắc|đề cập|cung cấp|nhập|nêu|cho biết)",
    "[您你]所?(?:提到|说|提供|输入|提及|表示|反映)",
)
NOT_FOUND = phrases(
    r"(?:not|\w+n't|cannot|unable|no)~(?:find|found|locate|see|match\w*|exist|record|access|show)",
    "no (?:order|parcel|such)|(?:isn't|not) (?:in|on|among|one of|linked|associated)",
    "(?:tidak|belum|tak)~(?:menemukan|ditemukan|temukan|ada|terdaftar|cocok|melihat)",
    "(?:không|chưa)~(?:thấy|tồn tại|khớp|có đơn)|[找查]不到|[未没无]~[找查]询?到|查无|不存在|没有",
)
LOOKING_UP = phrases(
    "look|looking|check|checking|verify|sign in|log in|confirm|help|try again|reach",
    "memeriksa|periksa|cek|verifikasi|masuk|bantu|kiểm tra|xác minh|đăng nhập|tra cứu",
    "查|核对|验证|登[录入]|确认",
)
RATHER_THAN = re.compile(r"(?:not|rather than|instead of|bukan|không phải(?: là)?|不是|而?非) ?$")

ORDER_LABEL = re.compile(
    r"(?:(?:orders?|pesanan|đơn(?: hàng)?|订单)(?: ?(?:number|no\.?|nomor|số|编?号码?))?[ :#]*|#)$"
)
LABELS = {
    "ticket": re.compile(r"(?:ticket|tiket|phiếu|工单号?)(?: number)?(?: is|是)?[ :#]*$"),
    "parcel": re.compile(r"(?:tracking number|resi|mã vận đơn|[运递]单号)(?: is|是)?[ :#]*$"),
}
ENDING_IN = re.compile(r"(?:end(?:ing|s)(?: in| with)?|berakhiran|đuôi|尾号为?) ?$")
AS_OF = re.compile(r"(?:as of|today(?: is)?|hari ini|hôm nay(?: là)?|今天是?|截至)[ ,(]*$")
PLACE_LABEL = re.compile(r"(?:(?:parcel|package|item|step|paket|kiện(?: hàng)?|包裹) ?|第|ke-)$")
OF = re.compile("(?:of|dari|trong) $")
OUT_OF = re.compile(r"(?:st|nd|rd)? ?(?:of|out of|dari|trong|/)")


class Role(Enum):
    """The values finish the sentence "It is not ..."."""

    EXPECTED = "the expected delivery"
    ARRIVAL = "the delivery date"
    DELIVERED = "the day of delivery"
    PLACED = "the day of purchase"
    LAST_SCAN = "the last scan"
    SCAN = "the day of a scan"
    REFUND = "a refund"
    TOTAL = "the total"
    PRICE = "an item's price"
    LATE = "the delay"
    SILENCE = "the time without a scan"
    AGO = "the time since any event"


_EXPECTED = (
    r"expect\w*|estimated?|eta|due(?! to (?!be|arr))|scheduled"
    "|(?:should|will) (?:arrive|be delivered)"
    "|diperkirakan|perkiraan|estimasi|dijadwalkan|seharusnya|dự kiến|lẽ ra|预计|预定|原定"
)
_ARRIVAL = r"arriv\w+|deliver\w*|reach you|get there|tiba|sampai|giao|đến nơi|[送到抵]达|到货|送到"
_REFUND = r"refund\w*|pengembalian dana|dikembalikan|hoàn (?:tiền|lại|trả)|được hoàn|退[款还回]"

DATE_ROLES = {
    Role.EXPECTED: phrases(_EXPECTED),
    Role.DELIVERED: phrases(
        "delivered|arrived(?! at| in)|(?:sudah|telah) diterima|đã (?:được )?giao|签收|已送达"
    ),
    Role.ARRIVAL: phrases(_ARRIVAL),
    Role.PLACED: phrases(
        "placed|ordered|purchased|order date|dipesan|memesan|đặt(?: hàng)?|下单|订购|购买"
    ),
    Role.LAST_SCAN: phrases(
        r"(?:last|latest|most recent) (?:\w+ )?(?:scan\w*|seen|update\w*)",
        r"(?:pemindaian|dipindai|scan|pembaruan) terakhir|terakhir (?:kali )?(?:di|ter)\w+",
        "(?:quét|cập nhật) (?:lần )?(?:cuối|gần nhất)|最[后近新].{0,4}?(?:扫描|更新|记录)",
    ),
    Role.SCAN: phrases("(?<!been )shipped|dispatched|scanned|发货|出货"),
    Role.REFUND: phrases(_REFUND),
}
AMOUNT_ROLES = {
    Role.REFUND: phrases(_REFUND, "(?:refund|refunded) (?:a )?total|total refund|退款总[额计]"),
    Role.TOTAL: phrases(
        r"total\w*|c[ao]mes? to|tổng|总金?[额价计共]|合计|共计|订单金额",
    ),
    Role.PRICE: phrases("each|apiece|unit price|masing-masing|satuan|đơn giá|mỗi|单价|每[个件]"),
}
PERIOD_ROLES = {
    Role.LATE: phrases(
        "late|delay(?:ed)?|overdue|behind|terlambat|keterlambatan|telat|trễ|chậm",
        "延[迟误]|[晚迟]了|逾期",
    ),
    Role.SILENCE: phrases(
        r"scan\w*|updated?s?|moved|movement|stalled|stuck|pemindaian|dipindai|pembaruan|quét",
        "bergerak|pergerakan|cập nhật|di chuyển|扫描|更新|停滞",
    ),
    Role.AGO: phrases("ago|yang lalu|trước|cách đây"),
    Role.ARRIVAL: phrases(_ARRIVAL.replace(r"deliver\w*", "be delivered")),
}
