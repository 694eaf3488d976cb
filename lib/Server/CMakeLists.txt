warplint_library(Server USES Cli Frontend Verify Report)
