"""Reading what every kind meets in a reply: thinking, refusals, loose JSON and labels."""
