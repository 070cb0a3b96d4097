"""What several pages call the same thing."""

from pipeline.notes import note

ROUTES = {"local": note("From your documents"), "web": note("From the web"), "none": note("No answer")}
WEB_MODES = {"auto": note("Auto"), "ask": note("Ask"), "off": note("Off")}
