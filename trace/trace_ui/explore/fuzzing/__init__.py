"""Plans many generated sessions, and sorts what they show."""
