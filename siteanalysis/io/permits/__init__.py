"""The permit record, and the tables of past permits that go into it."""
