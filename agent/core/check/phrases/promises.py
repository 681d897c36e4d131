"""The ways to promise money, goods or a gift."""

from agent.core.check.phrases import either, phrases
from agent.core.check.phrases.statuses import FUNDS
from agent.core.check.truths import Truth

_REFUND = either(
    r"refund\w*|money back|reimburs\w+|repa(?:y|id)|pay you|(?:credit|revers)\w*~(?:card|charge)",
    f"{FUNDS}~(?:credited|returned|paid|reversed|released|back (?:to|in|on))",
    "(?:return|send|transfer|credit|pay|release)~(?:money|funds|payment|difference|balance)",
    r"pengembalian (?:dana|uang)|(?:mengembalikan|kembalikan|\w*transfer|ganti) (?:dana|uang|sisa)",
    rf"{FUNDS}~(?:\w*kembali\w*|masuk|\w*transfer|\w*cair\w*|\w*bayarkan|balik|diganti)",
    "hoàn (?:tiền|lại|trả|đủ|nốt|phí|toàn bộ|\ufffc)|(?:trả|nhận|lấy|chuyển) lại~tiền",
    f"{FUNDS}~(?:về (?:tài khoản|ví|thẻ)|được (?:hoàn(?! tất)|trả|chuyển|thanh toán))",
    "退[款还费钱]|原路[退返]|返[还款现]|刷退|退给[您你]",
    f"{FUNDS}~(?:退|[打汇转][到入回给]|到账|入账|补)",
)
_REPLACEMENT = either(
    "replace(?:ments?|d)?|re-?ship|re-?send|(?:send|ship)~(?:a new|another|again)|exchanged?",
    "pengganti|mengganti (?:barang|produk)",
    r"\w*kirim(?:kan)? (?:ulang|~yang baru|\w+ baru)|ditukar",
    "thay thế|(?:gửi|giao) (?:lại hàng|bù)|đổi mới",
    "gửi~(?:đơn|hàng|sản phẩm|cái|chiếc|\ufffc) (?:mới|khác)",
    "补[发寄]|重新?[发寄]|再[发寄]一|换货|换新|更换",
)
_COMPENSATION = either(
    r"compensat\w+|voucher|coupon|store credit|discount|gift card|waive|make it up to you",
    "free (?:shipping|delivery|gift)|kompensasi|ganti rugi|kupon|diskon|gratis ongkir|cashback",
    "bồi thường|bồi hoàn|đền(?: bù)?|giảm giá|quà tặng|tặng|miễn phí (?:ship|vận chuyển)",
    "[赔补]偿|赔[付给您]|优惠券|代金券|折扣|折价券|购物金|红包|赠[送品]|免运",
)
REMEDIES = {
    Truth.REFUND_DUE: phrases(_REFUND),
    Truth.REPLACEMENT_DUE: phrases(_REPLACEMENT),
    Truth.COMPENSATION_DUE: phrases(_COMPENSATION),
}
PROMISING = phrases(
    r"will|\w+'ll|going to|guarantee|promise|entitled|eligible|qualif(?:y|ies)|(?:i|we) can",
    "(?:i'm|i am|we're|we are) (?:issu|process|send|offer|refund)ing|here(?:'s| is) a",
    "expect (?:a|your|the)|(?<!please )make sure|rest assured",
    "akan|berhak|(?:di)?jamin|pasti(?:kan)?|segera|(?:kami|saya) (?:beri|tawar)kan",
    "sẽ|cam kết|đảm bảo|chắc chắn|xin tặng|将|会|保证|一定|肯定|马上|有权|[给为]您",
)
DELIBERATING = phrases(
    r"review\w*|decide|check|look into|consider|discuss|ask|help|request|about|status|whether",
    r"\w*tinjau|\w*periksa|\w*bantu|permintaan|xem xét|kiểm tra|yêu cầu|审核|查|评估|申请|协助",
)
SOON = phrases(
    "soon|shortly|right away|immediately|in a few days|segera|secepatnya|dalam waktu dekat",
    "sớm|ngay|很快|马上|立即|近日|近期|稍后",
)
