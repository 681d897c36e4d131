"""The staff area's colours, scripts and other Unfold settings."""

GREEN = {
    "50": "#eefaf6",
    "100": "#d3f2e8",
    "200": "#a8e4d3",
    "300": "#72cfb9",
    "400": "#4cc0a6",
    "500": "#35ad93",  # links on a dark page
    "600": "#0f6b5c",  # the icon's own
    "700": "#0d594d",
    "800": "#0c483f",
    "900": "#0a3a33",
    "950": "#04221e",
}

UNFOLD = {
    "SITE_TITLE": "Deskhand",
    "SITE_HEADER": "Deskhand",
    "SITE_URL": "/chat/",
    "SITE_ICON": "/static/icon.svg",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/icon.svg"}],
    "ENVIRONMENT": "config.navigation.hold_label",
    "COLORS": {"primary": GREEN},
    "STYLES": ["/static/staff/desk.css", "/static/cases/cases.css"],
    "SCRIPTS": [
        "/static/staff/live.js",
        "/static/staff/forms.js",
        "/static/staff/accessibility.js",
    ],
    "SIDEBAR": {"navigation": "config.navigation.sidebar"},
}
