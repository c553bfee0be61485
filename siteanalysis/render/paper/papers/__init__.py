"""The written parts of an application, as blocks that go in the report and the DOCX alike."""
