"""Results for people: tables, plots, contact sheets and the HTML page."""
