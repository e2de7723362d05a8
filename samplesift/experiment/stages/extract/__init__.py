"""`extract`: samples in, feature files and a contact sheet out."""
