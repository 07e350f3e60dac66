"""What clients and scripts work out before they store it: submissions, backfills, and edits."""
