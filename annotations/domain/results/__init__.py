"""What a study gives: its dashboard, exports, reports, datasheets and learned metrics."""
