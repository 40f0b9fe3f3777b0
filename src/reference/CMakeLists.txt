find_library(FFTW_DOUBLE_LIBRARY fftw3 REQUIRED)
tessera_component(reference tessera_model ${FFTW_DOUBLE_LIBRARY})
