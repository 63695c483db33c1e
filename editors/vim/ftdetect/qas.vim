autocmd BufNewFile,BufRead *.qas setfiletype qas
