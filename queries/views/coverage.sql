-- What the archive holds and lacks of each source, as ranges of time without gaps.
select * from base_coverage
