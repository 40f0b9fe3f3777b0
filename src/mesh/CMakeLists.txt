find_library(FFTW_FLOAT fftw3f REQUIRED)
find_library(FFTW_FLOAT_THREADS fftw3f_threads REQUIRED)
tessera_component(mesh tessera_search ${FFTW_FLOAT_THREADS} ${FFTW_FLOAT})
