//! When a cron line is due in a time zone, and that in words.
