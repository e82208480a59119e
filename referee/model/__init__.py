"""The values that every room shares: shapes, the record, house rules, errors. Imports nothing else of ours."""
