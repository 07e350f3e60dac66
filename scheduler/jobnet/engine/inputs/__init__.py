"""What comes into a step: submissions, reports, commands, events, files and due triggers."""
