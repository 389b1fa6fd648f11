module fieldbench/worker

go 1.22
