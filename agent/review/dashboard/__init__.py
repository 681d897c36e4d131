"""The dashboard. A background task counts each day, and the page only adds the days up."""
