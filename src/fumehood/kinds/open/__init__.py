"""Open questions: a free answer, judged against a reference."""
