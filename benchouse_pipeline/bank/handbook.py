"""The one page that every agent is given. It defines the business's terms and names no trap."""

from pathlib import Path
from string import Template

from benchouse_pipeline.universe.company.company import Company

SECTIONS = Path(__file__).parent / "handbook_sections"


def handbook(company: Company) -> str:
    calendar = company.calendar
    dates = {"as_of": calendar.as_of, "first_day": calendar.first, "first_web_day": calendar.date(calendar.web_start)}
    page = "\n".join(section.read_text("utf-8") for section in sorted(SECTIONS.glob("*.md")))
    return Template(page).substitute(
        {name: f"{day.day} {day:%B %Y}" for name, day in dates.items()},
        company=company.name,
        domain=company.domain,
        time_zone=calendar.time_zone,
    )
