-- The labels of each source, from the configuration. Every source also has the label "type".
select * from base_source_labels
