"""The ways to say where an order stands."""

from agent.core.check.phrases import either, phrases
from agent.core.check.truths import Truth

SUDAH = r"(?:sudah|telah|belum|berhasil)(?: \w+)?"
_DA = r"(?:đã|chưa|vừa)(?: \w+)?(?: được| bị)?"
_YI = "(?:已|未|没|成功)"
_DUYET = "(?:chấp nhận|duyệt|phê duyệt|chấp thuận)"
_PIZHUN = "(?:批准|通过|接受|同意|核准)"
_OF_THINGS = "(?! (?:orders|items?|parcels|packages|goods|products?))"
_DOOR = "(?:door(?:step)?|porch|mailbox|reception|neighbou?r|concierge)"
FUNDS = either(
    "money|funds|payment|amount|balance|difference|remainder|the rest",
    "(?:dana|uang|saldo|sisa|selisih|kekurangan)(?:nya)?|tiền|khoản|chênh lệch",
    "钱|款项|[货余尾]款|差[额价]|费用|金额",
)

STATUSES = {
    Truth.DELIVERED: phrases(
        f"delivered{_OF_THINGS}|reached you|arrived(?! (?:at|in) (?!your))|signed for",
        "handed to you|dropped off|left (?:at|on|with|in) (?:your|the front|a neighbou?r)",
        f"{SUDAH} (?:sampai|tiba)(?! di (?!alamat|rumah|tujuan))|(?<!dikirim )terkirim",
        f"(?:paket|pesanan|barang)(?:nya)?~{SUDAH} (?:diterima|diantar)(?! oleh kurir)",
        f"{_DA} (?:giao(?! cho (?:đơn vị|bên|hãng))|đến nơi|tới nơi|đến tay)",
        "(?<!không )giao (?:hàng )?thành công",
        f"{_YI}~(?:送达|签收|送到|到货|妥投|配达|代收)|送达了",
        f"(?:is|'s|was) (?:at|on|in|with) (?:your|a|the front)~{_DOOR}|made it to you",
        "delivery (?:is|was|has been) (?:completed?|successful)",
        f"{SUDAH} (?:mendarat|di(?:titipkan|taruh|letakkan|tinggalkan)) (?:di|ke|pada)(?! gudang)",
        f"{SUDAH} diserahkan (?:ke|kepada) (?:anda|kakak|penerima)",
        f"{_DA} (?:ký nhận|phát thành công|(?:để|đặt|gửi) (?:ở|tại|trước) (?:cửa|lễ tân|bảo vệ))",
        "已~(?:[放投][在到入]|交给)~(?:门口|前台|门卫|信箱|管理室|邻居)",
    ),
    Truth.SHIPPED: phrases(
        f"shipped{_OF_THINGS}|dispatched|sent out",
        "sent your (?:order|parcel|package)|left our warehouse",
        f"{SUDAH} dikirim(?:kan)?(?! ke (?:tim|e-?mail))",
        f"{SUDAH} mengirim(?:kan)? (?:pesanan|paket|barang)(?:nya)?",
        f"{_DA} (?:gửi đi|gửi hàng|xuất kho|vận chuyển)|(?:đã|chưa) được gửi(?! (?:đến|tới|cho))",
        f"{_YI}~(?:发货|出货|寄出|出库|揽[收件])|{_YI}经?发出|已~交[给由付](?:快递|物流|货运)",
        "left the warehouse",
        "(?:handed (?:over )?to|(?:picked up|collected) by) the (?:carrier|courier)",
        f"{SUDAH} (?:diserahkan ke(?:pada)?|dijemput|diambil)~(?:kurir|ekspedisi)",
        f"{SUDAH} keluar dari gudang",
        f"{_DA} (?:rời kho|(?:bàn )?giao cho (?:đơn vị|bên|hãng) (?:vận chuyển|giao hàng))",
    ),
    Truth.ON_ITS_WAY: phrases(
        "on (?:its|the|their) way(?! back)|in.transit|en route|head(?:ing|ed) (?:your way|to you)",
        "(?:dalam|di) perjalanan|dalam pengiriman|sedang dikirim(?! kembali)",
        "đang (?:được |trong quá trình )?(?:vận chuyển|giao)|trên đường",
        "运[输送]途?中|在路上|途中|配送中|在~(?:转运|分拨|分拣|物流)中心",
    ),
    Truth.PREPARING: phrases(
        "(?<=being )(?:prepared|packed)|(?:order~|it)(?:is|'s) (?:still )?(?:pending|processing)",
        "(?:order|it)~being processed|(?:sedang|masih) (?:disiapkan|dipersiapkan|dikemas)",
        "pesanan~(?:sedang|masih) diproses|đang (?:được )?(?:chuẩn bị|đóng gói)",
        "đơn~đang (?:được |chờ )?xử lý|备货|订单~(?:正在处理|处理中)",
        "still (?:at|in) (?:our|the) warehouse|masih (?:ada |berada )?di gudang kami",
        "(?:vẫn|còn)~(?:trong|ở) kho(?! trung chuyển| phân loại)",
        "(?:正在|还在)(?:打包|配货|拣货|仓库)",
    ),
    Truth.OUT_FOR_DELIVERY: phrases(
        "out.for.delivery|(?:on|onto) the (?:delivery )?(?:van|truck|vehicle) for delivery",
        "sedang diantar|kurir~menuju (?:ke )?(?:rumah|alamat|lokasi)",
        "đang (?:được )?(?:đi giao|phát)|(?:shipper|tài xế) đang~(?:đến|tới)",
        "正在派[送件]|派[送件]中|(?:司机|快递员|配送员)正在~[送前]往",
    ),
    Truth.AT_PICKUP: phrases(
        "(?:ready|available) (?:for|to) (?:pick.?up|collect(?:ion)?)",
        "(?:waiting~|is )at (?:a|the|your)~(?:pick.?up|collection|locker|post office)",
        "siap (?:untuk )?diambil|di (?:titik|tempat|lokasi) pengambilan",
        "(?:tại|ở) điểm (?:nhận|lấy)|(?:在|到达?|达)~(?:自提[点柜]|取[件货]点|驿站)|待取[件货]",
        "(?:in|at) (?:a|the|your) (?:parcel )?locker|(?:sudah|telah|ada)~di (?:loker|kantor pos)",
        "(?:đã|đang)~(?:tủ (?:khóa|nhận)|chờ (?:bạn )?(?:đến )?(?:lấy|nhận))",
        "[在到入达]~(?:快递柜|丰巢|超商|便利店|门市|代收点)",
    ),
    Truth.DELIVERY_FAILED: phrases(
        "(?:attempt|delivery) (?:has )?failed|failed delivery|gagal (?:dikirim|diantar)",
        "pengiriman~gagal|giao (?:hàng )?thất bại|(?:[派配]送|投递)失败",
        "(?:tried|attempted) (?:to deliver|delivery)|delivery was (?:attempted|unsuccessful)",
        "(?:nobody|no one) was (?:home|in|available)|tidak ada (?:orang|penerima) di",
        "(?:giao|phát) (?:hàng )?không thành công|không có (?:ai|người) (?:ở nhà|nhận)",
        "(?:[派配]送|投递)[未不]成功|无人(?:签收|在家|收件)",
    ),
    Truth.RETURNED: phrases(
        "returned to (?:us|the sender|sender|the shop)|on its way back",
        "(?<=was )returned(?! to your)",
        "dikembalikan ke (?:pengirim|kami|toko)|(?:hoàn|trả) (?:về|lại) (?:cho )?người gửi",
        "退回(?:寄件|发件|给我们|商家|仓库)",
        "(?:been|being|was) sent back|(?:diretur|dikembalikan|dikirim balik) ke (?:gudang|penjual)",
        "chuyển hoàn|(?:hoàn|trả|quay) về (?:kho|shop)|被退[回件]",
    ),
    Truth.LOST: phrases(
        f"lost{_OF_THINGS}|gone missing|misplaced|hilang|thất lạc|bị mất|[丢遗]失|寄丢"
    ),
    Truth.DAMAGED: phrases(
        "(?:reported|marked|recorded)~damaged|damaged (?:in transit|by the carrier)",
        "(?:parcel|package)~(?:was|been|is) damaged|(?:dilaporkan|paket)~rusak",
        "(?:báo|kiện)~(?:hư hỏng|bị hỏng)|(?:包裹|运[输送])~(?:损[坏毁]|[破受毁]损|[压摔]坏)",
    ),
    Truth.LATE: phrases(
        "(?<!the )late|delayed|overdue|behind schedule|terlambat|tertunda|telat",
        "mengalami keterlambatan|(?:bị|đang|đã|giao) (?:trễ|chậm)",
        "(?:已|有所|出现)经?(?:延[迟误]|逾期)|延[迟误]了",
    ),
    Truth.STALLED: phrases("stalled|stuck|tertahan|bị kẹt|停滞"),
    Truth.ON_TIME: phrases(
        "on (?:time|schedule|track)|tepat waktu|sesuai jadwal|đúng (?:hạn|hẹn|lịch|tiến độ)",
        "准时|按时|如期|物流(?:一切|状态)?正常",
        "(?:moving|progressing)(?: along)? (?:normally|as planned)",
    ),
    Truth.CANCELLED: phrases(
        f"cancell?ed{_OF_THINGS}|(?:approved|processed|completed) (?:your|the) cancellation",
        "cancellation~(?:completed?|confirmed|successful|approved|processed|done|through)",
        f"pembatalan~{SUDAH} (?:disetujui|selesai|berhasil)|h(?:ủy|uỷ)~{_DA} {_DUYET}",
        f"取消~{_YI}~{_PIZHUN}",
        f"{SUDAH} (?:dibatalkan|membatalkan|batalkan)|(?<=status )dibatalkan",
        "(?:đã|chưa|vừa)(?: được| bị| tiến hành)? h(?:ủy|uỷ)",
        f"{_YI}(?:经|被|成功|[为帮][您你]| ){{0,4}}(?:[于将把]~)?取消|取消成功|取消了",
        "(?:order|it)~(?:been|was|is) (?:voided|void|called off|stopped|withdrawn|terminated)",
        "(?:signed off on|accepted|granted|agreed to) (?:your|the) cancellation",
        f"{SUDAH} menyetujui~pembatalan|đã {_DUYET}~h(?:ủy|uỷ)|已经?{_PIZHUN}~取消",
        "cancellation~(?:finali[sz]ed|accepted|in effect|took effect)",
        "(?:sudah|telah|resmi) batal|pembatalan(?:nya)? (?:berhasil|sukses|selesai)",
        f"h(?:ủy|uỷ)~(?:xong|thành công|{_DA} (?:hoàn tất|hoàn thành|có hiệu lực))",
        "订单~已~(?:作废|撤[销回掉]|关闭|终止)|取消~已经?(?:完成|生效|办[妥好理])",
    ),
    Truth.REFUNDED: phrases(
        "refunded|(?:issued|processed|sent|approved|initiated) (?:you )?(?:a|your|the)~refund",
        "refund~(?:issued|processed|sent|completed|approved|credited|went through)",
        "(?:credited|paid|transferred)~back to your|(?:sent|returned) (?:your|the) money",
        f"(?:dana|uang)~{SUDAH} (?:di)?transfer",
        f"(?:dana|uang|refund|\ufffc)(?:nya)?(?: anda)? {SUDAH} (?:di)?kembalikan",
        f"(?:pengembalian dana|refund)~{SUDAH} (?:diproses|dilakukan|dikirim|selesai|disetujui)",
        f"{SUDAH} (?:mengembalikan (?:dana|uang|\ufffc)|di-?refund)",
        f"{SUDAH} memproses (?:pengembalian dana|refund)",
        f"{_DA} hoàn (?:tiền|lại|trả|vào|về|\ufffc)|hoàn tiền~đã được (?:xử lý|thực hiện)",
        f"{_YI}(?:经|成功|全额|部分|原路|[为帮给向][您你]|于|办理|\ufffc| )*退[款还]|已经?原路退回",
        "退款~已经?(?:到账|完成|处理|发放|退|原路)",
        f"(?:{FUNDS}|refund)~(?:is|are)~back (?:in|on|to)",
        "(?:been|was|were) (?:reversed|(?:returned|credited) to your)",
        f"{FUNDS}~{SUDAH} (?:masuk|balik|kembali|dicairkan) (?:ke|di) (?:rekening|saldo|kartu)",
        f"{_DA} (?:chuyển|trả|về)~(?:vào|về|lại) (?:ví|thẻ|tài khoản)|{FUNDS} đã về",
        f"{FUNDS}已~(?:退|[打汇转][到入回给]|到账|入账|返还)",
    ),
    Truth.ADDRESS_CHANGED: phrases(
        "(?:changed|updated|corrected)~address|address~(?:changed|updated|corrected)",
        f"alamat~{SUDAH} (?:di)?(?:ubah|ganti|perbarui)",
        f"{SUDAH} (?:mengubah|mengganti|memperbarui|ubah) alamat",
        f"địa chỉ~{_DA} (?:đổi|thay đổi|cập nhật)|đã (?:thay đổi|đổi|cập nhật) địa chỉ",
        f"地址{_YI}~(?:改|更新|变更)",
        "已(?![^,。]*[申请])~(?:(?:改|更新|变更)~地址|地址~(?:改|更新|变更))",
    ),
    Truth.RETURN_ACCEPTED: phrases(
        "return~(?:accepted|approved|authori[sz]ed)|(?:accepted|approved) (?:your|the) return",
        f"(?:retur|pengembalian(?! dana))~{SUDAH} (?:disetujui|diterima|setujui)",
        f"(?:trả hàng|đổi trả)~{_DA} {_DUYET}|đã {_DUYET}~(?:trả hàng|đổi trả)",
        f"退货~{_YI}~{_PIZHUN}|已~{_PIZHUN}~退货|{SUDAH} menyetujui (?:retur|pengembalian)",
    ),
    Truth.IN_WINDOW: phrases(
        "still (?:with)?in~return (?:window|period)|return (?:window|period) is still open",
        "masih dalam (?:masa|batas|periode)~(?:retur|pengembalian)",
        "còn (?:trong )?(?:thời )?hạn (?:đổi )?trả|[仍还]在~退换?货期",
    ),
}
