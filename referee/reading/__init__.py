"""Photos, PDFs and films in; each game among them read into a `Match`, as quickly as the cores allow."""
