"""The page on which a person sees what was flagged. It is the one report that shows the flagged text."""

from tamis._report.review.content import Reviewed, content_page
from tamis._report.review.skill import skill_page

__all__ = ["Reviewed", "content_page", "skill_page"]
