"""The ledger of business dates, and the rules that are pure functions of it and of the timetable."""
