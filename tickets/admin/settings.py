from django.contrib import admin
from unfold.admin import TabularInline

from orders.admin.bases import OneRowAdmin
from tickets.models import DeskSettings, Holiday, OpeningHours


class OpeningHoursInline(TabularInline):
    model = OpeningHours
    extra = 0
    hide_title = True


class HolidayInline(TabularInline):
    model = Holiday
    extra = 0
    hide_title = True


@admin.register(DeskSettings)
class DeskSettingsAdmin(OneRowAdmin):
    radio_fields = {"agent": admin.VERTICAL}
    inlines = [OpeningHoursInline, HolidayInline]
