"""From a prompt and its settings to a report: counts, sections, the budget and the verdict."""
