"""The agent's "I have…" in any words, and the few verbs that may follow it."""

from agent.core.check.phrases import either, phrases

_PAST = either(
    r"[a-z-]{2,}(?<!e)ed",
    "made|put|sent|resent|set|reset|gave|given|took|taken|got|gotten|spoke|spoken|told|let|left",
    "wrote|written|paid|held|did(?! not)|done|began|begun|undone|withdrawn|rang",
)
_I = "(?:i|we)(?:'ve| have)?(?: (?:just|also|now|already|[a-z]+ly))*"
_SAYA, _SUDAH = "(?:saya|kami|aku)", "(?:sudah|telah|baru saja|barusan)(?: berhasil| coba| bantu)?"
_TOI = "(?<!ơn )(?<!của )(?<!của chúng )(?<!hàng )(?:tôi|mình|em|shop)"
_DA = "(?:vừa mới|đã|vừa)(?: tiến hành| thử| (?:giúp|hỗ trợ) (?:bạn|anh|chị))?"
_FOR_YOU = "[为帮替给][您你]"

# Each match ends where the verb begins.
I_HAVE = phrases(
    f"{_I} (?:(?:went|gone) ahead and |(?:managed|(?:been|was|were) able) to |(?={_PAST}\\b))",
    f"{_SAYA}(?: juga)? {_SUDAH} |{_SUDAH} {_SAYA}(?: bantu| coba)? ",
    f"{_TOI}(?: cũng)? {_DA} (?!được|bị)",
    f"我们?(?:这边|也)?(?:已经?|刚[刚才]?)+(?:成功)?(?:{_FOR_YOU})?",
    f"已经?(?:成功)?{_FOR_YOU}|我们?{_FOR_YOU}(?=~了)",
)

_OBJECT_FIRST = "(?:[将把]~)?"

# Looking, understanding and telling the customer change nothing, so they need no record.
HARMLESS = phrases(
    r"(?:double-|re-?)?check\w*|look\w*|search\w*|review\w*|locate\w*|find|see|track(?:ed)?",
    "pull(?:ed)?|retrieved?|examined|investigated|verif(?:y|ied)|identified|compared|calculated",
    "confirm(?:ed)?(?! (?:your|the) (?:cancel|return|refund|change))|noticed|noted|spotted|learned",
    "received|got(?! (?:it|that|this|them) )|tried|wanted|hoped|wished|missed|realized|realised",
    "traced|mentioned|explained|described|listed|summari[sz]ed|outlined|answered|helped|assumed",
    "expected|estimated|gathered|collected (?:the|your) (?:details|information)",
    "worked out|kept you|misunderstood|confused|appreciated|reached the|added up",
    "made a (?:note|mistake)|let you down",
    "(?:take|took|taken) (?:a|another)~look",
    "(?:included|added|put|shared|provided|given)~(?:below|above|here)",
    "(?:did|done) (?:find|see|check|receive|a~(?:search|check))",
    "asked (?:you|for your)",
    r"\w*(?:cek|periksa|meriksa|lihat|cari|temukan|nemukan|lusuri|lacak|tinjau|ninjau|baca)\w*",
    r"\w*(?:pahami|mahami|ngerti|terima|nerima|catat|pastikan|mastikan|verifikasi|hitung)\w*",
    r"paham|\w*(?:jelaskan|sebutkan|rangkum|konfirmasi|dapatkan|pantau|mantau)|berusaha|mencoba",
    "membuat (?:anda|kakak|kamu)",
    "sampaikan (?:sebelumnya|tadi|di atas)|melakukan (?:pengecekan|pemeriksaan|pencarian)",
    "kiểm tra|check|xem|tra|tìm|thấy|hiểu|rõ|nắm|đọc|nhận|tiếp nhận",
    "ghi (?:nhận|lại)|xác (?:nhận|minh|định)",
    "đối chiếu|rà soát|theo dõi|tính|nói|nêu|đề cập|giải thích|liệt kê|cố gắng|có(?= thông tin)",
    "(?:để|khiến|làm) (?:bạn|anh|chị|quý khách)|làm phiền|nhầm",
    f"{_OBJECT_FIRST}(?:仔细|再次|重新)?"
    "(?:查|检查|核[实对查]|确认|看|找|搜|了解|理解|明白|知[道悉]|收到|记[录下]|注意|整理|列|计算)",
    "获[取得悉]|让[您你]|尝试|说明|提到|验证|调[出阅]|在系统|[带添造]~(?:不便|麻烦|困扰)",
)

_REQUEST = either(
    "ticket|case|queue|request|report|note|details|team|staff",
    "colleague|cancellation|return(?! label)",
    "tiket|laporan|permintaan|permohonan|pengajuan|catatan|tim|staf|pembatalan|retur",
    "phiếu|yêu cầu|thông tin|nhân viên|bộ phận|đội|工单|案件|申请|请求|问题|情况|客服|专员|同事",
)

# What a ticket or a confirmed change amounts to.
REFERRING = phrases(
    "passed|forwarded|reported|flagged|escalated?|referred|raised|logged|recorded|handed|notified",
    "informed|alerted|(?:asked|requested|arranged|contacted|reached|brought|looped|called)~"
    "(?:team|staff|colleague|person|human|agent|someone|specialist|review|investigation)",
    f"(?:sent|created?|open(?:ed)?|submit(?:ted)?|filed|added|included|put in|started|made|"
    f"updated|initiated|requested|placed|shared|marked|let)~{_REQUEST}",
    r"\w*(?:teruskan|neruskan|laporkan|eskalasi|sampaikan|nyampaikan|informasikan)\w*",
    rf"\w*(?:buat|buka|kirim|ajukan|minta|hubung|tambah)\w*~(?:{_REQUEST}|rekan|petugas|agen)",
    r"(?:buat|ajukan)(?:kan)?\W*$|báo cáo|phản ánh|chuyển tiếp",
    f"(?:báo|thông báo|chuyển|gửi|tạo|mở|lập|nhờ|mời|liên hệ|yêu cầu|ghi chú)~{_REQUEST}",
    f"{_OBJECT_FIRST}(?:反馈|反映|上报|回报|转[交给达告]|提交|登记|送出|升级处理|在?跟进)",
    f"(?:通知|请|联[系络]|安排|创建|建|开|提出|发起|向)~(?:{_REQUEST}|同仁|专人|人工|团队)",
    "申请(?:取消|退货|[修更]改|变更)",
)
OUTSIDER = phrases(
    "carrier|courier|driver|warehouse|bank|supplier|kurir|ekspedisi|gudang",
    "(?:bên|đơn vị|hãng) (?:vận chuyển|giao hàng)|shipper|kho|ngân hàng",
    "快递(?:公司|员)|物流(?:公司|商)|仓库|银行",
)

# What a change that is done amounts to.
CARRYING_OUT = phrases(
    "(?:completed?|process(?:ed)?|handled|carried out|made)~(?:request|change|cancellation|return)",
    r"\w*(?:proses|selesaikan|nyelesaikan|lakukan)~(?:permintaan|pembatalan|perubahan|retur)",
    "(?:xử lý|thực hiện|hoàn tất)~yêu cầu|(?:办理|处理|完成)~(?:取消|退货|申请|请求|[修更]改)",
)

# What a proposal amounts to.
PREPARING = phrases(
    f"(?:prepared?|drafted|set up|created|started|proposed|put together)~(?:{_REQUEST}|change)",
    r"\w*(?:siapkan|nyiapkan)|chuẩn bị|soạn|tạo~yêu cầu",
    f"{_OBJECT_FIRST}(?:准备|拟|生成~申请)",
)
